apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx:1.27
      envFrom:
        - secretRef:
            name: login-k24b752975
---
apiVersion: v1
kind: Secret
metadata:
  name: login-k24b752975
  annotations:
    krm/generated: login
type: Opaque
stringData:
  user: admin
