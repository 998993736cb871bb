apiVersion: krm/v1
kind: SecretGenerator
metadata:
  name: login
  annotations:
    config.kubernetes.io/function: |
      container: {image: "localhost/krm/secret-generator:0.1.0"}
literals:
  - user=admin
