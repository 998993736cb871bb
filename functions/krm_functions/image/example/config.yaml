apiVersion: krm/v1
kind: ImageTagTransformer
metadata:
  name: pin
imageTag:
  name: nginx
  newName: registry.example.com/nginx
  newTag: "1.28"
