apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  bucket: backups/prod/daily
