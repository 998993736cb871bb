"""Read the tree of kustomizations and the files that they name."""
