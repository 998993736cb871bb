apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: nginx:1.28 # kpt-set: ${image}:${tag}
    args: # kpt-set: ${args}
    - --port
    - "8080"
