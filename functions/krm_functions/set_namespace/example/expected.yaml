apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: read
  namespace: prod
subjects:
- kind: ServiceAccount
  name: robot
  namespace: prod
