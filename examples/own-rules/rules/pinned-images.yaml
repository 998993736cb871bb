apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pinned-images
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: [apps]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [deployments, statefulsets, daemonsets]
  validations:
  - expression: object.spec.template.spec.containers.all(c, c.image.matches(':v?[0-9]|@sha256:'))
    message: each image needs a version or a digest
