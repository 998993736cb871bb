"""Kubernetes objects in memory: resources, the ResourceList, names, and what is known about types."""
