"""From one source of an Application to its objects: kustomize, Helm or a plain directory."""
