apiVersion: apps/v1
kind: Deployment
metadata:
  name: hello
spec:
  replicas: 1
  selector:
    matchLabels:
      app: hello
  template:
    metadata:
      labels:
        app: hello
    spec:
      containers:
      - name: web
        image: registry.example/hello:1.0
        ports:
        - containerPort: 8080
        envFrom:
        - configMapRef:
            name: hello
