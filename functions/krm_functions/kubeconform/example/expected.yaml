apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
automountServiceAccountToken: false
---
apiVersion: example.com/v1
kind: Widget
metadata:
  name: web
