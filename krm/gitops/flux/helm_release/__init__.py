"""What helm-controller would install for a HelmRelease."""
