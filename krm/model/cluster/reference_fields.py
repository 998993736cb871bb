"""The table of the fields in which one object names another.

Each line gives a kind of target and the paths that hold its name. `ReferenceField` says how a path is read.
A `?` after the kind marks a target that the owner can do without, or that the owner's renderer looks for.
"""

from collections.abc import Iterator

from krm.model.cluster.pods import POD_TEMPLATES
from krm.model.typed.model import Model


class ReferenceField(Model):
    """A field that names another object."""

    group: str = ""
    """The API group of the objects that have the field."""
    kind: str
    """The kind of the objects that have the field, or `*` for every kind of the group."""
    path: str
    """The keys down to the name, joined by dots. Lists are entered, and `**` stands for any keys.

    If the last key is `name`, then `kind`, `namespace`, `key`, `port` and `sectionName` beside it count too.
    A backslash keeps a dot within a key.
    """
    target: str = ""
    """The kind that is named, unless a `kind` beside the name says otherwise."""
    optional: bool = False
    """Whether the object works without the target."""


_CONTAINERS = "{containers,initContainers}"
_POD = f"""
    ConfigMap  {_CONTAINERS}.env.valueFrom.configMapKeyRef.name {_CONTAINERS}.envFrom.configMapRef.name
    ConfigMap  volumes.configMap.name volumes.projected.sources.configMap.name
    Secret  {_CONTAINERS}.env.valueFrom.secretKeyRef.name {_CONTAINERS}.envFrom.secretRef.name
    Secret  volumes.secret.secretName volumes.projected.sources.secret.name imagePullSecrets.name
    PersistentVolumeClaim  volumes.persistentVolumeClaim.claimName
    ServiceAccount  serviceAccountName
    PriorityClass  priorityClassName
    RuntimeClass  runtimeClassName
    ResourceClaim  resourceClaims.resourceClaimName
    ResourceClaimTemplate  resourceClaims.resourceClaimTemplateName
"""
_ISSUERS = r"""
    ClusterIssuer  HOLDER.annotations.cert-manager\.io/cluster-issuer
    Issuer  HOLDER.annotations.cert-manager\.io/issuer
"""
_SECRET_REFS = "{secretRef,certSecretRef,proxySecretRef}.name"
# Charts name other objects as a pod does, or by these conventions. For "-", a `type` gives the kind.
_VALUES = """
    Secret  VALUES.**.{secretKeyRef,secretRef}.name VALUES.**.existingSecret
    ConfigMap  VALUES.**.{configMapKeyRef,configMapRef}.name VALUES.**.existing{ConfigMap,Configmap}
    PersistentVolumeClaim  VALUES.**.{existingClaim,persistentVolumeClaim.claimName}
    StorageClass  VALUES.**.{storageClass,storageClassName}
    IngressClass  VALUES.**.ingressClassName VALUES.ingress.**.className
    PriorityClass  VALUES.**.priorityClassName
    RuntimeClass  VALUES.**.runtimeClassName
    ResourceClaim  VALUES.**.resourceClaimName
    ResourceClaimTemplate  VALUES.**.resourceClaimTemplateName
    Gateway  VALUES.**.parentRefs.name
    -  VALUES.persistence.**.name
""" + _ISSUERS.replace("HOLDER", "VALUES.**")
# For the custom kinds that the table lacks. Operators take a container's fields, and Crossplane its own.
_ANY_CUSTOM_KIND = """
    Secret  spec.**.valueFrom.secretKeyRef.name spec.**.envFrom.secretRef.name
    ConfigMap  spec.**.valueFrom.configMapKeyRef.name spec.**.envFrom.configMapRef.name
    StorageClass  spec.**.storageClassName
    ServiceAccount  spec.serviceAccountName
    ProviderConfig  spec.providerConfigRef.name
"""
# These describe objects for other namespaces or other clusters.
_TEMPLATES = ("Policy", "Template", "ApplicationSet", "Composition", "Definition", "Task", "Pipeline")
_RENAMED_GROUPS = {"traefik.containo.us": "traefik.io"}
_BY_OWNER = {
    "networking.k8s.io/Ingress": """
        Service  spec.rules.http.paths.backend.service.name spec.defaultBackend.service.name
        Secret?  spec.tls.secretName
        IngressClass  spec.ingressClassName
    """,
    "networking.k8s.io/Ingress gateway.networking.k8s.io/Gateway": _ISSUERS.replace("HOLDER", "metadata"),
    "autoscaling/HorizontalPodAutoscaler keda.sh/ScaledObject": "Deployment  spec.scaleTargetRef.name",
    "autoscaling.k8s.io/VerticalPodAutoscaler": "Deployment  spec.targetRef.name",
    "rbac.authorization.k8s.io/*": "Role  roleRef.name\nServiceAccount  subjects.name",
    "/PersistentVolumeClaim": "StorageClass  spec.storageClassName\nPersistentVolume  spec.volumeName",
    "/PersistentVolume": """
        Secret  spec.csi.{nodeStage,nodePublish,nodeExpand,controllerPublish,controllerExpand}SecretRef.name
    """,
    "apps/StatefulSet": "StorageClass  spec.volumeClaimTemplates.spec.storageClassName",
    "admissionregistration.k8s.io/*": "Service  webhooks.clientConfig.service.name",
    "admissionregistration.k8s.io/ValidatingAdmissionPolicyBinding": """
        ValidatingAdmissionPolicy  spec.policyName
    """,
    "kustomize.toolkit.fluxcd.io/Kustomization": """
        Kustomization  spec.dependsOn.name
        GitRepository  spec.sourceRef.name
        ServiceAccount  spec.serviceAccountName
        Secret  spec.{decryption,kubeConfig}.secretRef.name
        ConfigMap?  spec.postBuild.substituteFrom.name
        Deployment  spec.healthChecks.name
    """,
    "helm.toolkit.fluxcd.io/HelmRelease": f"""
        HelmRelease  spec.dependsOn.name
        HelmRepository  spec.chart.spec.sourceRef.name
        OCIRepository  spec.chartRef.name
        ConfigMap  spec.valuesFrom.name
        ServiceAccount  spec.serviceAccountName
        Secret  spec.kubeConfig.secretRef.name
        {_VALUES.replace("VALUES", "spec.values")}
    """,
    "source.toolkit.fluxcd.io/*": f"""
        Secret  spec.{_SECRET_REFS} spec.verify.secretRef.name
        GitRepository  spec.include.repository.name
    """,
    "source.toolkit.fluxcd.io/HelmChart": "HelmRepository  spec.sourceRef.name",
    "source.extensions.fluxcd.io/ArtifactGenerator": "GitRepository  spec.sources.name",
    "notification.toolkit.fluxcd.io/*": f"""
        Provider  spec.providerRef.name
        Secret  spec.{_SECRET_REFS}
        GitRepository  spec.{{eventSources,resources}}.name
    """,
    "image.toolkit.fluxcd.io/*": f"""
        ImageRepository  spec.imageRepositoryRef.name
        GitRepository  spec.sourceRef.name
        Secret  spec.{_SECRET_REFS} spec.git.commit.signingKey.secretRef.name
    """,
    "fluxcd.controlplane.io/*": """
        ResourceSetInputProvider?  spec.inputsFrom.name
        ResourceSet  spec.dependsOn.name
        ServiceAccount  spec.serviceAccountName
        Secret  spec.{secretRef,certSecretRef}.name
    """,
    "argoproj.io/Application": f"""
        AppProject?  spec.project
        {_VALUES.replace("VALUES", "spec.{source,sources}.helm.valuesObject")}
    """,
    "helm.cattle.io/HelmChart": _VALUES.replace("VALUES", "spec.values"),
    "volsync.backube/*": """
        PersistentVolumeClaim  spec.sourcePVC spec.{restic,kopia}.destinationPVC
        Secret  spec.{restic,kopia}.repository
        StorageClass  spec.{restic,kopia}.{storageClassName,cacheStorageClassName}
        VolumeSnapshotClass  spec.{restic,kopia}.volumeSnapshotClassName
    """,
    "argoproj.io/Rollout": """
        Deployment  spec.workloadRef.name
        Service  spec.strategy.canary.{canaryService,stableService}
        Service  spec.strategy.blueGreen.{activeService,previewService}
    """,
    "gateway.networking.k8s.io/*": """
        Gateway  spec.parentRefs.name
        Service  spec.rules.backendRefs.name spec.rules.filters.requestMirror.backendRef.name
        GatewayClass  spec.gatewayClassName
        Secret  spec.listeners.tls.certificateRefs.name
        Service  spec.targetRefs.name spec.rules.filters.extensionRef.name
    """,
    "gateway.envoyproxy.io/*": "Gateway  spec.{targetRef,targetRefs}.name",
    "external-secrets.io/*": """
        SecretStore  spec.{secretStoreRef,secretStoreRefs}.name spec.externalSecretSpec.secretStoreRef.name
        SecretStore  spec.{data,dataFrom}.sourceRef.storeRef.name
        Password  spec.dataFrom.sourceRef.generatorRef.name
        ConfigMap  spec.target.template.templateFrom.configMap.name
        Secret  spec.selector.secret.name
    """,
    "cert-manager.io/Certificate": "Issuer  spec.issuerRef.name",
    "cert-manager.io/Issuer cert-manager.io/ClusterIssuer": """
        Secret  spec.ca.secretName spec.acme.solvers.**.{apiTokenSecretRef,apiKeySecretRef}.name
    """,
    "monitoring.coreos.com/*": """
        Secret  spec.{endpoints,podMetricsEndpoints}.basicAuth.{username,password}.name
        Secret  spec.{endpoints,podMetricsEndpoints}.{bearerTokenSecret,authorization.credentials}.name
        Secret  spec.{secrets,configSecret,additionalScrapeConfigs.name}
        ConfigMap  spec.configMaps
        ServiceAccount  spec.serviceAccountName
    """,
    "traefik.io/IngressRoute traefik.io/IngressRouteTCP": """
        Service  spec.routes.services.name
        Secret?  spec.tls.secretName
    """,
    "traefik.io/IngressRoute": "Middleware  spec.routes.middlewares.name",
    "traefik.io/Middleware": """
        Secret  spec.{basicAuth,digestAuth}.secret
        Middleware  spec.chain.middlewares.name
    """,
    "route.openshift.io/Route": "Service  spec.{to,alternateBackends}.name",
    "postgresql.cnpg.io/*": """
        Cluster  spec.cluster.name
        ObjectStore  spec.{plugins,externalClusters.plugin}.parameters.barmanObjectName
        Secret  spec.{superuserSecret,bootstrap.initdb.secret,managed.roles.passwordSecret}.name
        StorageClass  spec.{storage,walStorage}.storageClass
    """,
}


def built_in_fields(group: str, kind: str) -> Iterator[ReferenceField]:
    """Yield the table's rows for one kind of owner."""
    now = _RENAMED_GROUPS.get(group, group)
    texts = [
        ("", text) for owners, text in _BY_OWNER.items() if {f"{now}/{kind}", f"{now}/*"} & {*owners.split()}
    ]
    if (template := POD_TEMPLATES.get((group, kind))) is not None:
        texts.append((".".join((*template, "spec", "")), _POD))
    if not texts and is_custom(group, kind):
        texts.append(("", _ANY_CUSTOM_KIND))
    for prefix, text in texts:
        for target, *paths in filter(None, map(str.split, text.splitlines())):
            for path in (each for pattern in paths for each in _expand_braces(prefix + pattern)):
                is_optional = target.endswith("?")
                yield ReferenceField(
                    group=group, kind=kind, path=path, target=target.rstrip("?-"), optional=is_optional
                )


def is_custom(group: str, kind: str) -> bool:
    """Return whether a kind is an operator's, and names objects where it stands."""
    return "." in group and not group.endswith(".k8s.io") and not kind.endswith(_TEMPLATES)


def _expand_braces(pattern: str) -> list[str]:
    before, _, rest = pattern.partition("{")
    choices, _, after = rest.partition("}")
    if not rest:
        return [pattern]
    return [before + choice + end for choice in choices.split(",") for end in _expand_braces(after)]
