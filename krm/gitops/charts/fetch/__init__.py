"""Get a chart from a repository, a registry, or the folder that stands in for one."""
