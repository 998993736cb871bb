"""A repository's files: at a revision, changed, matched by a pattern, or named by a URL."""
