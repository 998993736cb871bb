apiVersion: apps/v1
kind: Deployment
metadata:
  name: press
spec:
  replicas: 3
  template:
    spec:
      containers:
      - args:
        - --host=press.orchard.example
        - --log=info
        - --home=${HOME}
        image: press:1.4
        name: press
