apiVersion: fn.kpt.dev/v1alpha1
kind: SetAnnotations
metadata:
  name: owner
annotations:
  owner: shop
