"""`krm list`: what krm has found in a repository, and what it has left out."""
