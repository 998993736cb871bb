"""kustomize taken apart into KRM functions. The public Python interfaces are `krm.sdk` and `krm.api`."""
