apiVersion: krm/v1
kind: DefaultMemory
metadata:
  name: memory
mebibytes: 256
