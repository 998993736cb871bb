apiVersion: v1
kind: ServiceAccount
metadata:
  name: robot
  namespace: dev # replaced
---
# Cluster-scoped, so only its subject moves.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: robot
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
  - kind: ServiceAccount
    name: robot
    namespace: dev
