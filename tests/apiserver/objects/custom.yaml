apiVersion: example.com/v1
kind: Pipeline
metadata: {name: nightly, namespace: default, labels: {team: a}, finalizers: [cleanup]}
spec:
  mode: Fast
  workers: 4
  maxWorkers: 8
  share: 0.5
  port: http
  memory: 1Gi
  note: null
  timeout: 10m
  retry-after: 30s
  notBefore: "2025-01-31T12:00:00Z"
  day: "2025-01-31"
  id: 1b4e28ba-2fa1-11d2-883f-0016d3cca427
  address: 192.0.2.1
  network: 192.0.2.0/24
  host: ci.example.com
  contact: ops@example.com
  link: https://example.com/run
  key: aGVsbG8=
  namespace: builds
  tags: [a, b]
  weights: [1, 2, 3]
  settings: {level: info}
  extra: {any: [thing]}
  source: {git: {url: "https://example.com/repo"}}
  steps: [{name: build, stage: 1}, {name: test}]
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: out}, data: {a: b}}
status: {phase: Done}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: apps, namespace: default}
spec: {interval: 1m, url: "https://example.com/apps", ref: {branch: main}, secretRef: {name: login}, timeout: 60s}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: chart, namespace: default}
spec: {interval: 1h, url: "oci://example.com/chart", ref: {semver: 1.x}, verify: {provider: cosign}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: Bucket
metadata: {name: files, namespace: default}
spec: {interval: 5m, provider: aws, bucketName: files, endpoint: example.com, sts: {provider: aws, endpoint: "https://example.com"}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: default}
spec:
  interval: 10m
  prune: true
  path: ./apps
  targetNamespace: shop
  sourceRef: {kind: GitRepository, name: apps}
  dependsOn: [{name: infrastructure}]
  postBuild: {substitute: {REGION: eu}, substituteFrom: [{kind: ConfigMap, name: settings}]}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop, namespace: default}
spec:
  interval: 30m
  releaseName: shop
  chart: {spec: {chart: shop, version: 1.x, sourceRef: {kind: HelmRepository, name: charts}}}
  install: {crds: CreateReplace, remediation: {retries: 3}}
  driftDetection: {mode: enabled}
  valuesFrom: [{kind: ConfigMap, name: settings, valuesKey: shop.yaml}]
  values: {replicas: 2}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: default}
spec: {interval: 1h, type: oci, url: "oci://example.com/charts", provider: generic}
---
apiVersion: notification.toolkit.fluxcd.io/v1beta3
kind: Alert
metadata: {name: failures, namespace: default}
spec: {providerRef: {name: chat}, eventSeverity: error, eventSources: [{kind: HelmRelease, name: "*"}]}
---
apiVersion: image.toolkit.fluxcd.io/v1
kind: ImagePolicy
metadata: {name: shop, namespace: default}
spec: {imageRepositoryRef: {name: shop}, policy: {semver: {range: 1.x}}, digestReflectionPolicy: Always, interval: 5m}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop, namespace: default}
spec:
  project: shop
  source:
    repoURL: https://example.com/apps
    path: shop
    targetRevision: main
    helm: {valueFiles: [production.yaml], parameters: [{name: replicas, value: "2"}], valuesObject: {a: 1}}
  destination: {name: in-cluster, namespace: shop}
  syncPolicy: {automated: {prune: true}, syncOptions: [CreateNamespace=true], retry: {limit: 3}}
  ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: shop, namespace: default}
spec:
  sourceRepos: ["*"]
  destinations: [{name: in-cluster, namespace: shop}]
  clusterResourceWhitelist: [{group: "", kind: Namespace}]
  roles: [{name: readers, groups: [team-a]}]
