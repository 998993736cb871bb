apiVersion: krm/v1
kind: SecretGenerator
metadata:
  name: login
  annotations:
    config.kubernetes.io/local-config: "true"
literals:
  - user=admin
