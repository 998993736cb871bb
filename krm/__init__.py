"""kustomize taken apart into KRM functions. The public Python interfaces are `krm.sdk` and `krm.api`."""

__version__ = "0.1.0"
