"""What real API servers serve, release by release, and the schemas of Flux's and Argo CD's kinds."""
