apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-t82mkhg8fd
data:
  mode: fast
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx:1.27
      envFrom:
        - configMapRef:
            name: settings-t82mkhg8fd
