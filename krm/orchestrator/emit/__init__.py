"""Print the result of a build."""
