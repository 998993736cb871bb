"""Kubernetes objects: their identity, selectors, field paths and merging."""
