apiVersion: v1
kind: ConfigMap
metadata:
  name: dev-settings
---
apiVersion: v1
kind: Pod
metadata:
  name: dev-web
spec:
  containers:
  - name: web
    image: nginx:1.27
    envFrom:
    - configMapRef:
        name: dev-settings
