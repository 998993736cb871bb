"""Turn each kustomization into steps: a function and its config."""
