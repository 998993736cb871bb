"""Change, create and copy kustomizations, as `kustomize edit`, `create` and `localize` do."""
