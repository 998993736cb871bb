"""Cluster-scoped kinds of well-known projects, by group, as their CRDs declare them."""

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
