# Not an object for the cluster: the sidecar reads it from a file.
apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: krm
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  generate:
    command: [krm, build, --enable-helm, .]
