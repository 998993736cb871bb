apiVersion: krm/v1
kind: Kubeconform
metadata:
  name: schemas
strict: true
skipKinds: [Widget]
