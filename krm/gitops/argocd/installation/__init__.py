"""What Argo CD has been told outside its Applications: its settings, its clusters and its plugins."""
