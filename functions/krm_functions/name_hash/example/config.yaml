apiVersion: krm/v1
kind: HashTransformer
metadata:
  name: hash
target:
  kind: ConfigMap
