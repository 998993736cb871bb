apiVersion: krm/v1
kind: ValueAddTransformer
metadata:
  name: stage
value: prod
targets:
  - selector:
      kind: ConfigMap
    fieldPath: data/bucket
    filePathPosition: 2
