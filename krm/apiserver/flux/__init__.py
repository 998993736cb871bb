"""What krm asks of a Flux Kustomization beyond its CRD."""
