apiVersion: v1
kind: Secret
metadata:
  name: dev-login
---
apiVersion: example.com/v1
kind: Backup
metadata:
  name: nightly
spec:
  credentials: dev-login
