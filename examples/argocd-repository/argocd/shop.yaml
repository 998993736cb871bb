apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: shop
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - list:
      elements:
      - stage: staging
        tag: 1.5.0
      - stage: production
        tag: 1.4.2
  template:
    metadata:
      name: shop-{{ .stage }}
    spec:
      project: default
      source:
        repoURL: https://git.example/acme/deploy.git
        path: apps/shop
        kustomize:
          images:
          - registry.example/shop:{{ .tag }}
      destination:
        name: in-cluster
        namespace: shop-{{ .stage }}
      syncPolicy:
        automated:
          prune: true
