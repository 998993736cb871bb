apiVersion: fn.kpt.dev/v1alpha1
kind: SetLabels
metadata:
  name: team
labels:
  team: shop
