apiVersion: krm/v1
kind: NameReferenceTransformer
metadata:
  name: backups
nameReference:
  - kind: Secret
    fieldSpecs:
      - kind: Backup
        path: spec/credentials
