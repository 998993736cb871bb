apiVersion: krm/v1
kind: ListSetters
metadata:
  name: list
