# kustomize puts the namespace on all three objects below. Only the Certificate can have one.
namespace: shop
resources:
- objects.yaml
