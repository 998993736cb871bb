# List this folder under `components:` in the kustomization that installs Argo CD.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configMapGenerator:
- name: krm-plugin
  files:
  - plugin.yaml
patches:
- path: sidecar.yaml
  target:
    kind: Deployment
    name: argocd-repo-server
