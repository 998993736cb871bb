apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: nginx:1.27
  serviceAccountName: robot
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: robot
  annotations:
    iam.gke.io/gcp-service-account: backups@shop-prod.iam.gserviceaccount.com
    krm/generated: robot
