"""`krm diff`: what a change does to the clusters."""
