apiVersion: rules.example/v1
kind: OwnerValidator
metadata:
  name: owners
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: ./rules/owners.py
label: team
