apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kustomizations.kustomize.toolkit.fluxcd.io
spec:
  group: kustomize.toolkit.fluxcd.io
  names:
    kind: Kustomization
    plural: kustomizations
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              components:
                items:
                  type: string
                maxItems: 256
                type: array
              interval:
                type: string
                x-kubernetes-validations:
                - message: must be at least 60s
                  rule: duration(self) >= duration('60s')
              targetNamespace:
                maxLength: 63
                minLength: 1
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
            type: object
        type: object
    served: true
    storage: true
