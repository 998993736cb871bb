apiVersion: apps/v1
kind: Deployment
metadata:
  name: press
spec:
  replicas: ${REPLICAS}
  template:
    spec:
      containers:
      - args:
        - --host=press.${ZONE}
        - --log=${LOG_LEVEL:=info}
        - --home=$${HOME}
        image: press:1.4
        name: press
