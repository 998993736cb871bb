apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  mode: "fast" # comments and quotes stay
---
apiVersion: v1
kind: Pod
metadata:
  name: app
spec:
  containers:
    - name: app
      image: nginx
      envFrom:
        - configMapRef:
            name: settings # follows the rename
