"""Turn a release into objects with the `helm-chart` function."""
