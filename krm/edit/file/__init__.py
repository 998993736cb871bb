"""Read a kustomization for an edit, and write back only the lines that change."""
