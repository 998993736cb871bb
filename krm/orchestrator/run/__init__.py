"""Feed resources through a plan."""
