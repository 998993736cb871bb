"""The scope of the kinds of well-known projects, by group, as their CRDs declare them."""

CLUSTER_SCOPED = {
    "apiextensions.crossplane.io": (
        "CompositeResourceDefinition Composition CompositionRevision EnvironmentConfig "
        "ManagedResourceActivationPolicy ManagedResourceDefinition Usage"
    ),
    "argoproj.io": "ClusterAnalysisTemplate",
    "cert-manager.io": "ClusterIssuer",
    "external-secrets.io": "ClusterExternalSecret ClusterPushSecret ClusterSecretStore",
    "frrk8s.metallb.io": "FRRNodeState",
    "gateway.networking.k8s.io": "GatewayClass",
    "gateway.networking.x-k8s.io": "XMesh",
    "generators.external-secrets.io": "ClusterGenerator",
    "groupsnapshot.storage.k8s.io": "VolumeGroupSnapshotClass VolumeGroupSnapshotContent",
    "karpenter.sh": "NodeClaim NodeOverlay NodePool",
    "kubeflow.org": "ClusterTrainingRuntime Profile",
    "kueue.x-k8s.io": (
        "AdmissionCheck ClusterQueue Cohort MultiKueueCluster MultiKueueConfig ProvisioningRequestConfig "
        "ResourceFlavor Topology WorkloadPriorityClass"
    ),
    "kyverno.io": "ClusterCleanupPolicy ClusterPolicy GlobalContextEntry",
    "metacontroller.k8s.io": "CompositeController DecoratorController",
    "networking.internal.knative.dev": "ClusterDomainClaim",
    "ops.crossplane.io": "CronOperation Operation WatchOperation",
    "pkg.crossplane.io": (
        "Configuration ConfigurationRevision DeploymentRuntimeConfig Function FunctionRevision "
        "ImageConfig Lock Provider ProviderRevision"
    ),
    "policies.kyverno.io": (
        "DeletingPolicy GeneratingPolicy ImageValidatingPolicy MutatingPolicy ValidatingPolicy"
    ),
    "protection.crossplane.io": "ClusterUsage",
    "reports.kyverno.io": "ClusterEphemeralReport",
    "runtime.cluster.x-k8s.io": "ExtensionConfig",
    "serving.kserve.io": (
        "ClusterServingRuntime ClusterStorageContainer LocalModelCache LocalModelNode LocalModelNodeGroup"
    ),
    "snapshot.storage.k8s.io": "VolumeSnapshotClass VolumeSnapshotContent",
    "trainer.kubeflow.org": "ClusterTrainingRuntime",
    "wgpolicyk8s.io": "ClusterPolicyReport",
}
NAMESPACED = {
    "acme.cert-manager.io": "Challenge Order",
    "argoproj.io": (
        "AnalysisRun AnalysisTemplate AppProject Application ApplicationSet ArgoCD CronWorkflow EventBus "
        "EventSource Experiment Rollout Sensor Workflow WorkflowTemplate"
    ),
    "autoscaling.k8s.io": "VerticalPodAutoscaler",
    "barmancloud.cnpg.io": "ObjectStore",
    "bitnami.com": "SealedSecret",
    "ceph.rook.io": "CephBlockPool CephCluster CephFilesystem CephObjectStore CephObjectStoreUser",
    "cert-manager.io": "Certificate CertificateRequest Issuer",
    "cilium.io": "CiliumEnvoyConfig CiliumLocalRedirectPolicy CiliumNetworkPolicy CiliumNodeConfig",
    "cluster.x-k8s.io": (
        "Cluster ClusterClass Machine MachineDeployment MachineHealthCheck MachinePool MachineSet"
    ),
    "external-secrets.io": "ExternalSecret PushSecret SecretStore",
    "externaldns.k8s.io": "DNSEndpoint",
    "fluxcd.controlplane.io": "FluxInstance FluxReport ResourceSet ResourceSetInputProvider",
    "gateway.envoyproxy.io": (
        "Backend BackendTrafficPolicy ClientTrafficPolicy EnvoyExtensionPolicy EnvoyPatchPolicy EnvoyProxy "
        "HTTPRouteFilter SecurityPolicy"
    ),
    "gateway.networking.k8s.io": (
        "BackendTLSPolicy GRPCRoute Gateway HTTPRoute ListenerSet ReferenceGrant TCPRoute TLSRoute UDPRoute"
    ),
    "grafana.integreatly.org": (
        "Grafana GrafanaAlertRuleGroup GrafanaContactPoint GrafanaDashboard GrafanaDatasource GrafanaFolder "
        "GrafanaNotificationPolicy"
    ),
    "helm.toolkit.fluxcd.io": "HelmRelease",
    "image.toolkit.fluxcd.io": "ImagePolicy ImageRepository ImageUpdateAutomation",
    "k8s.cni.cncf.io": "NetworkAttachmentDefinition",
    "kafka.strimzi.io": "Kafka KafkaConnect KafkaConnector KafkaNodePool KafkaTopic KafkaUser",
    "keda.sh": "ScaledJob ScaledObject TriggerAuthentication",
    "kustomize.toolkit.fluxcd.io": "Kustomization",
    "kyverno.io": "CleanupPolicy Policy PolicyException",
    "metallb.io": "BFDProfile BGPAdvertisement BGPPeer Community IPAddressPool L2Advertisement",
    "monitoring.coreos.com": (
        "Alertmanager AlertmanagerConfig PodMonitor Probe Prometheus PrometheusAgent PrometheusRule "
        "ScrapeConfig ServiceMonitor ThanosRuler"
    ),
    "networking.istio.io": (
        "DestinationRule EnvoyFilter Gateway ServiceEntry Sidecar VirtualService WorkloadEntry WorkloadGroup"
    ),
    "notification.toolkit.fluxcd.io": "Alert Provider Receiver",
    "onepassword.com": "OnePasswordItem",
    "opentelemetry.io": "Instrumentation OpenTelemetryCollector",
    "operator.victoriametrics.com": (
        "VMAgent VMAlert VMAlertmanager VMCluster VMPodScrape VMProbe VMRule VMServiceScrape VMSingle"
    ),
    "operators.coreos.com": "CatalogSource OperatorGroup Subscription",
    "postgresql.cnpg.io": "Backup Cluster Database ImageCatalog Pooler ScheduledBackup",
    "route.openshift.io": "Route",
    "secrets-store.csi.x-k8s.io": "SecretProviderClass",
    "secrets.hashicorp.com": "VaultAuth VaultConnection VaultDynamicSecret VaultStaticSecret",
    "security.istio.io": "AuthorizationPolicy PeerAuthentication RequestAuthentication",
    "serving.knative.dev": "Service",
    "snapshot.storage.k8s.io": "VolumeSnapshot",
    "source.extensions.fluxcd.io": "ArtifactGenerator",
    "source.toolkit.fluxcd.io": (
        "Bucket ExternalArtifact GitRepository HelmChart HelmRepository OCIRepository"
    ),
    "tekton.dev": "Pipeline PipelineRun Task TaskRun",
    "telemetry.istio.io": "Telemetry",
    "traefik.io": (
        "IngressRoute IngressRouteTCP IngressRouteUDP Middleware MiddlewareTCP ServersTransport TLSOption "
        "TLSStore TraefikService"
    ),
    "velero.io": "Backup BackupStorageLocation Restore Schedule VolumeSnapshotLocation",
    "volsync.backube": "ReplicationDestination ReplicationSource",
}
