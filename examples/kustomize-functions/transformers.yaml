apiVersion: krm/v1
kind: NamespaceTransformer
metadata:
  name: move
  annotations:
    config.kubernetes.io/function: |
      container: {image: "localhost/krm/namespace:0.1.0"}
namespace: prod
---
apiVersion: krm/v1
kind: ImageTagTransformer
metadata:
  name: upgrade
  annotations:
    config.kubernetes.io/function: |
      container: {image: "localhost/krm/image:0.1.0"}
imageTag:
  name: nginx
  newTag: "1.28"
