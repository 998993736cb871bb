apiVersion: krm/v1
kind: DefaultMemory
metadata:
  name: memory
overrides:
- container: postgres
  mebibytes: 1024
