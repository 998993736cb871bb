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
                type: array
                maxItems: 256
              interval:
                type: string
                x-kubernetes-validations:
                - rule: duration(self) >= duration('60s')
                  message: must be at least 60s
              targetNamespace:
                type: string
                minLength: 1
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
            type: object
        type: object
    served: true
    storage: true
