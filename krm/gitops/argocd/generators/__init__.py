"""From the generators of an ApplicationSet to its Applications."""
