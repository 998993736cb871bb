apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  name: lisbon
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  site: lisbon
