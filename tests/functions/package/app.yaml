# The application.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: dev
spec:
  replicas: 1 # one is enough here
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: robot
      containers:
        - name: web
          image: 'nginx:1.27'
          envFrom:
            - configMapRef:
                name: settings
      volumes:
        - name: login
          secret:
            secretName: login
---
apiVersion: v1
kind: Service
metadata:
  name: hook
  namespace: dev
spec:
  ports:
    - port: 443
