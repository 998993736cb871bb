"""The repository as its controllers see it: config, clusters, sources, and one walk over their units."""
