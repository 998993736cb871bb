apiVersion: krm/v1
kind: LabelTransformer
metadata:
  name: team
labels:
  team: shop
includeTemplates: true
