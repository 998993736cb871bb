apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    owner: shop
spec:
  containers:
  - name: web
    image: nginx:1.27
