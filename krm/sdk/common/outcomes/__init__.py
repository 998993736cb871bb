"""Checks of the effect of a write on a resource, which several functions share."""
