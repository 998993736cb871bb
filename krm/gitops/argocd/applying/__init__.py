"""How Argo CD syncs an Application, and how it keeps the Applications of an ApplicationSet."""
