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
            name: settings-59f9cm62b6
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-59f9cm62b6
  annotations:
    krm/generated: settings
data:
  mode: fast
  workers: "4"
