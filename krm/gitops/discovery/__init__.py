"""Find a repository's root, its clusters, and the other places where rendering starts."""
