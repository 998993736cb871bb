apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: nginx:1.27 # kpt-set: ${image}:${tag}
    args: # kpt-set: ${args}
    - --verbose
