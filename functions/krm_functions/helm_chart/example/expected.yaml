apiVersion: v1
kind: Namespace
metadata:
  name: shop
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: door-settings
  namespace: shop
  annotations:
    krm/generated: shop/door-settings
data:
  greeting: welcome
