apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    example.com/owner: shop
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations:
        example.com/owner: shop
    spec:
      containers:
        - name: web
          image: nginx:1.27
