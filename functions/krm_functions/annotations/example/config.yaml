apiVersion: krm/v1
kind: AnnotationsTransformer
metadata:
  name: owner
annotations:
  example.com/owner: shop
