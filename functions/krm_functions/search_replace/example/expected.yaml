apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: mirror.example/library/nginx:1.27
  - name: log
    image: registry.example/log:2
