apiVersion: krm/v1
kind: SecretGenerator
metadata:
  name: login
emitStringData: true
literals:
  - user=admin
