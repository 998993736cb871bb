apiVersion: krm/v1
kind: ApplySetters
metadata:
  name: setters
setters:
  tag: "1.28"
  args: |
    - --port
    - "8080"
