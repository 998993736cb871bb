apiVersion: v1
kind: Service
metadata:
  name: web
  labels:
    team: shop
spec:
  selector:
    app: web
    team: shop
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: web
  labels:
    team: shop
spec:
  podSelector:
    matchLabels:
      app: web
