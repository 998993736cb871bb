apiVersion: krm/v1
kind: ReplicaCountTransformer
metadata:
  name: scale
replica:
  name: web
  count: 3
