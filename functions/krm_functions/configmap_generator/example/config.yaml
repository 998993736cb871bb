apiVersion: krm/v1
kind: ConfigMapGenerator
metadata:
  name: settings
literals:
  - mode=fast
  - workers=4
