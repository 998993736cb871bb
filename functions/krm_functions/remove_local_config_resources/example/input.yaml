apiVersion: v1
kind: ConfigMap
metadata:
  name: setters
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  tag: "1.28"
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
