resources:
  - app.yaml
transformers:
  - |
    apiVersion: example.com/v1
    kind: AddTeam
    metadata:
      name: add-team
      annotations:
        config.kubernetes.io/function: "exec: {path: ./add_team.py}"
    team: shop
