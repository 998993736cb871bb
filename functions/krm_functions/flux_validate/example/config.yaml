apiVersion: krm/v1
kind: FluxValidator
metadata:
  name: validate
profile: strict
