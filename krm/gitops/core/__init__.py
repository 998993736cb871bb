"""What all controllers share: the repository, units, renderers and the walk over a cluster."""
