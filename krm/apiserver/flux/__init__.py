"""What a Flux Kustomization may hold: `shape` has its fields and their types, `rules` all the rest."""
