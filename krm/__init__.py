"""kustomize taken apart into KRM functions. The public Python interface is `krm.sdk`."""
