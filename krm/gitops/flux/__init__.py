"""A Flux Kustomization turned into a plan, and the walk over a repository."""
