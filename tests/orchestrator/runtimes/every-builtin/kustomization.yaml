# Uses each of kustomize's built-in generators and transformers that needs no other program.
resources: [app.yaml]
namespace: prod
namePrefix: shop-
nameSuffix: -v2
labels:
  - pairs: {team: shop}
    includeSelectors: true
commonAnnotations: {owner: "yes"}
configMapGenerator:
  - name: settings
    envs: [settings.env]
secretGenerator:
  - name: login
    literals: [user=admin]
generators:
  - |
    apiVersion: builtin
    kind: IAMPolicyGenerator
    metadata: {name: policy}
    cloud: gke
    kubernetesService: {name: robot}
    serviceAccount: {name: robot, projectId: shop}
images:
  - {name: nginx, newTag: "1.20"}
  - {name: absent, newTag: "2"} # gives a warning
replicas:
  - {name: web, count: 3}
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        template:
          spec:
            containers:
              - {name: sidecar, image: busybox}
  - target: {kind: Service}
    patch: '[{"op": "add", "path": "/spec/type", "value": "NodePort"}]'
replacements:
  - source: {kind: Service, fieldPath: spec.ports.0.port}
    targets:
      - select: {kind: Deployment}
        fieldPaths: ["spec.template.spec.containers.[name=web].ports.0.containerPort"]
transformers:
  - |
    apiVersion: builtin
    kind: ValueAddTransformer
    metadata: {name: stage}
    value: live
    targets:
      - {selector: {kind: Service}, fieldPath: metadata/annotations/stage}
vars:
  - name: SERVICE
    objref: {apiVersion: v1, kind: Service, name: web}
