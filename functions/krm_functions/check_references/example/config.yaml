apiVersion: krm/v1
kind: ReferenceValidator
metadata:
  name: references
