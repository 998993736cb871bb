"""`krm check`: build everything, and report each problem once."""
