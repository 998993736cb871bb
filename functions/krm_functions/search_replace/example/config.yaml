apiVersion: krm/v1
kind: SearchReplace
metadata:
  name: mirror
by-path: spec.**.image
by-value-regex: ^docker.io/(.*)
put-value: mirror.example/${1}
