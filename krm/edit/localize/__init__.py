"""Copy a kustomization with all that it needs, remote bases included, into one folder."""
