apiVersion: krm/v1
kind: IAMPolicyGenerator
metadata:
  name: robot
cloud: gke
kubernetesService:
  name: robot
serviceAccount:
  name: backups
  projectId: shop-prod
