apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: registry.example.com/nginx:1.28
  ephemeralContainers:
    - name: debug
      image: "registry.example.com/nginx:1.28" # the quotes stay
    - name: shell
      image: busybox
