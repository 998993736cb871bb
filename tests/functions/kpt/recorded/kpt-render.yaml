apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- apiVersion: kpt.dev/v1
  kind: Kptfile
  metadata:
    name: shop
    annotations:
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'Kptfile'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'Kptfile'
      internal.config.kubernetes.io/seqindent: 'wide'
      internal.config.kubernetes.io/annotations-migration-resource-id: '0'
      internal.config.kubernetes.io/id: '1'
      config.k8s.io/id: '1'
  pipeline:
    mutators:
    - exec: tee ../request.yaml
      configPath: set-namespace.yaml
- # The application.
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: dev
    annotations:
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'app.yaml'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'app.yaml'
      internal.config.kubernetes.io/seqindent: 'wide'
      internal.config.kubernetes.io/annotations-migration-resource-id: '1'
      internal.config.kubernetes.io/id: '2'
      config.k8s.io/id: '2'
  spec:
    replicas: 1 # one is enough here
    selector:
      matchLabels: {app: web}
    template:
      metadata:
        labels: {app: web}
      spec:
        serviceAccountName: robot
        containers:
        - name: web
          image: 'nginx:1.27'
          envFrom:
          - configMapRef:
              name: settings
        volumes:
        - name: login
          secret:
            secretName: login
- apiVersion: v1
  kind: Service
  metadata:
    name: hook
    namespace: dev
    annotations:
      config.kubernetes.io/index: '1'
      config.kubernetes.io/path: 'app.yaml'
      internal.config.kubernetes.io/index: '1'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'app.yaml'
      internal.config.kubernetes.io/seqindent: 'wide'
      internal.config.kubernetes.io/annotations-migration-resource-id: '2'
      internal.config.kubernetes.io/id: '3'
      config.k8s.io/id: '3'
  spec:
    ports:
    - port: 443
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    name: robot
    namespace: dev
    annotations:
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'cluster.yaml'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'cluster.yaml'
      internal.config.kubernetes.io/seqindent: 'compact'
      internal.config.kubernetes.io/annotations-migration-resource-id: '3'
      internal.config.kubernetes.io/id: '4'
      config.k8s.io/id: '4'
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata:
    name: robot
    annotations:
      config.kubernetes.io/index: '1'
      config.kubernetes.io/path: 'cluster.yaml'
      internal.config.kubernetes.io/index: '1'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'cluster.yaml'
      internal.config.kubernetes.io/seqindent: 'wide'
      internal.config.kubernetes.io/annotations-migration-resource-id: '4'
      internal.config.kubernetes.io/id: '5'
      config.k8s.io/id: '5'
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects:
  - kind: ServiceAccount
    name: robot
    namespace: dev
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata:
    name: hook
    annotations:
      config.kubernetes.io/index: '2'
      config.kubernetes.io/path: 'cluster.yaml'
      internal.config.kubernetes.io/index: '2'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'cluster.yaml'
      internal.config.kubernetes.io/seqindent: 'wide'
      internal.config.kubernetes.io/annotations-migration-resource-id: '5'
      internal.config.kubernetes.io/id: '6'
      config.k8s.io/id: '6'
  webhooks:
  - name: hook.example.com
    clientConfig:
      service:
        name: hook
        namespace: dev
- resources:
  - app.yaml
  metadata:
    annotations:
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'kustomization.yaml'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'kustomization.yaml'
      internal.config.kubernetes.io/seqindent: 'wide'
      internal.config.kubernetes.io/annotations-migration-resource-id: '6'
      internal.config.kubernetes.io/id: '7'
      config.k8s.io/id: '7'
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: notes
    annotations:
      config.kubernetes.io/local-config: "true"
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'notes.yaml'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'notes.yaml'
      internal.config.kubernetes.io/seqindent: 'compact'
      internal.config.kubernetes.io/annotations-migration-resource-id: '7'
      internal.config.kubernetes.io/id: '8'
      config.k8s.io/id: '8'
  data:
    replicas: "5"
- apiVersion: fn.kpt.dev/v1alpha1
  kind: SetNamespace
  metadata:
    name: move
    annotations:
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'set-namespace.yaml'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'set-namespace.yaml'
      internal.config.kubernetes.io/seqindent: 'compact'
      internal.config.kubernetes.io/annotations-migration-resource-id: '8'
      internal.config.kubernetes.io/id: '9'
      config.k8s.io/id: '9'
  namespace: prod
functionConfig:
  apiVersion: fn.kpt.dev/v1alpha1
  kind: SetNamespace
  metadata:
    name: move
    annotations:
      config.kubernetes.io/index: '0'
      config.kubernetes.io/path: 'set-namespace.yaml'
      internal.config.kubernetes.io/index: '0'
      internal.config.kubernetes.io/package-path: '/packages/shop'
      internal.config.kubernetes.io/path: 'set-namespace.yaml'
      internal.config.kubernetes.io/seqindent: 'compact'
      internal.config.kubernetes.io/annotations-migration-resource-id: '8'
      internal.config.kubernetes.io/id: '9'
      config.k8s.io/id: '9'
  namespace: prod
