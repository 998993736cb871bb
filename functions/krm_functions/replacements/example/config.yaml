apiVersion: krm/v1
kind: ReplacementTransformer
metadata:
  name: db-host
replacements:
  - source:
      kind: Service
      name: db
    targets:
      - select:
          kind: Pod
        fieldPaths:
          - spec.containers.[name=web].env.[name=DB_HOST].value
