# Two Kustomizations share ./apps, and each picks its part with spec.resources.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: namespaces
  namespace: flux-system
spec:
  interval: 1h
  prune: false
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: ./apps
  resources:
  - namespace.yaml
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  dependsOn:
  - name: namespaces
  sourceRef:
    kind: GitRepository
    name: flux-system
  path: ./apps
  resources:
  - shop
  targetNamespace: shop
  postBuild:
    substitute:
      REPLICAS: "3"
    substituteFrom:
    - kind: ConfigMap
      name: cluster-variables
