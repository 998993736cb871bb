resources:
  - app.yaml
generators:
  - login.yaml
transformers:
  - transformers.yaml
