apiVersion: krm/v1
kind: RemoveLocalConfigResources
metadata:
  name: clean
