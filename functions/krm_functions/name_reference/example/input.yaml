apiVersion: v1
kind: Secret
metadata:
  name: dev-login
  annotations:
    internal.config.kubernetes.io/previousKinds: Secret
    internal.config.kubernetes.io/previousNames: login
    internal.config.kubernetes.io/previousNamespaces: default
---
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
spec:
  credentials: login
