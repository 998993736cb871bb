"""The arguments and help of each command. Those that stand in for kustomize's are in `krm.cli.kustomize`."""
