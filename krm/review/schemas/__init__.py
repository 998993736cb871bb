"""`krm schemas pull`: store the schemas of the kinds that a repository renders."""
