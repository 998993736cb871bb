"""Faults that only show when the Flux objects of a cluster are seen together."""
