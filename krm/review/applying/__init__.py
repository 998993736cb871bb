"""Check what the appliers of a cluster's units refuse, and whether they finish on a new cluster."""
