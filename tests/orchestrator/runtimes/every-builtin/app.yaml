apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      serviceAccountName: robot
      containers:
        - name: web
          image: nginx
          args: [--peer=$(SERVICE)]
          ports:
            - containerPort: 1
          envFrom:
            - configMapRef: {name: settings}
      volumes:
        - name: login
          secret: {secretName: login, defaultMode: 0440}
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  ports:
    - port: 8080
