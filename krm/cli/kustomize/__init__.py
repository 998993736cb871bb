"""The commands that let `krm` stand in for the `kustomize` program, besides `build`."""
