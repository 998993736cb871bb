"""What each `krm edit` command does to a kustomization."""
