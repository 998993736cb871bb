apiVersion: krm/v1
kind: NamespaceTransformer
metadata:
  name: move
namespace: prod
