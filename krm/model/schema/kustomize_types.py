"""What kustomize has built in about Kubernetes: scope and merge keys of 1.21, by exact apiVersion."""

from krm.model.resources.merge_rules import KEYS, Rules

KUBERNETES_VERSION = "v1.21.2"


def _by(*keys: str, **fields: Rules) -> Rules:
    return {KEYS: list(keys), **fields}


_METADATA: Rules = {"finalizers": _by(), "ownerReferences": _by("uid")}
_OBJECT: Rules = {"metadata": _METADATA}
_CONDITIONS: Rules = {"conditions": _by("type")}
_WITH_CONDITIONS = _OBJECT | {"status": _CONDITIONS}
_MOUNTS: Rules = {"env": _by("name"), "volumeMounts": _by("mountPath"), "volumeDevices": _by("devicePath")}
_CONTAINER = _MOUNTS | {"ports": _by("containerPort", "protocol")}
_VOLUME: Rules = {"ephemeral": {"volumeClaimTemplate": _OBJECT}}
_POD_SPEC: Rules = {
    "containers": _by("name", **_CONTAINER),
    "initContainers": _by("name", **_CONTAINER),
    "ephemeralContainers": _by("name", **_MOUNTS),
    "volumes": _by("name", **_VOLUME),
    "imagePullSecrets": _by("name"),
    "hostAliases": _by("ip"),
    "topologySpreadConstraints": _by("topologyKey", "whenUnsatisfiable"),
}
_POD_TEMPLATE = _OBJECT | {"spec": _POD_SPEC}
_WORKLOAD_SPEC: Rules = {"template": _POD_TEMPLATE}
_WORKLOAD = _WITH_CONDITIONS | {"spec": _WORKLOAD_SPEC}
_JOB_TEMPLATE = _OBJECT | {"spec": _WORKLOAD_SPEC}
_SERVICE_SPEC: Rules = {"ports": _by("port", "protocol")}
_WEBHOOKS = _OBJECT | {"webhooks": _by("name")}

# Rules of the kinds that have more than `metadata`.
_RULES: dict[str, Rules] = {
    **dict.fromkeys(("DaemonSet", "Deployment", "Job", "ReplicaSet"), _WORKLOAD),
    **dict.fromkeys(("ReplicationController", "StatefulSet"), _WORKLOAD),
    **dict.fromkeys(("APIService", "Namespace", "PersistentVolumeClaim"), _WITH_CONDITIONS),
    "ComponentStatus": _OBJECT | _CONDITIONS,
    "CronJob": _OBJECT | {"spec": {"jobTemplate": _JOB_TEMPLATE}},
    "CSINode": _OBJECT | {"spec": {"drivers": _by("name")}},
    "MutatingWebhookConfiguration": _WEBHOOKS,
    "Node": _OBJECT | {"spec": {"podCIDRs": _by()}, "status": _CONDITIONS | {"addresses": _by("type")}},
    "Pod": _POD_TEMPLATE | {"status": _CONDITIONS | {"podIPs": _by("ip")}},
    "PodDisruptionBudget": _WITH_CONDITIONS,
    "PodTemplate": _OBJECT | _WORKLOAD_SPEC,
    "Service": _WITH_CONDITIONS | {"spec": _SERVICE_SPEC},
    "ServiceAccount": _OBJECT | {"secrets": _by("name")},
    "ValidatingWebhookConfiguration": _WEBHOOKS,
}

# What a user's OpenAPI document may refer to without defining it, by the last part of its name.
DEFINITIONS: dict[str, Rules] = {
    "Container": _CONTAINER,
    "JobTemplateSpec": _JOB_TEMPLATE,
    "ObjectMeta": _METADATA,
    "PodSpec": _POD_SPEC,
    "PodTemplateSpec": _POD_TEMPLATE,
    "ServiceSpec": _SERVICE_SPEC,
    **dict.fromkeys(("DaemonSetSpec", "DeploymentSpec", "JobSpec", "StatefulSetSpec"), _WORKLOAD_SPEC),
}

_BOTH = "v1 v1beta1"
# Group, versions, cluster-scoped kinds, namespaced kinds.
_TYPES = (
    ("", "v1", "ComponentStatus Namespace Node NodeProxyOptions PersistentVolume", "Binding ConfigMap"),
    ("", "v1", "", "Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate"),
    ("", "v1", "", "ReplicationController ResourceQuota Secret Service ServiceAccount"),
    (
        "admissionregistration.k8s.io",
        _BOTH,
        "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
        "",
    ),
    ("apiextensions.k8s.io", _BOTH, "CustomResourceDefinition", ""),
    ("apiregistration.k8s.io", _BOTH, "APIService", ""),
    ("apps", "v1", "", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"),
    ("autoscaling", "v1 v2beta1 v2beta2", "", "HorizontalPodAutoscaler"),
    ("batch", "v1", "", "CronJob Job"),
    ("batch", "v1beta1", "", "CronJob"),
    ("certificates.k8s.io", _BOTH, "CertificateSigningRequest", ""),
    ("coordination.k8s.io", _BOTH, "", "Lease"),
    ("discovery.k8s.io", _BOTH, "", "EndpointSlice"),
    ("events.k8s.io", _BOTH, "", "Event"),
    ("extensions", "v1beta1", "", "Ingress"),
    ("flowcontrol.apiserver.k8s.io", "v1beta1", "FlowSchema PriorityLevelConfiguration", ""),
    ("networking.k8s.io", _BOTH, "IngressClass", "Ingress"),
    ("networking.k8s.io", "v1", "", "NetworkPolicy"),
    ("node.k8s.io", _BOTH, "RuntimeClass", ""),
    ("policy", _BOTH, "", "PodDisruptionBudget"),
    ("policy", "v1beta1", "PodSecurityPolicy", ""),
    ("rbac.authorization.k8s.io", _BOTH, "ClusterRole ClusterRoleBinding", "Role RoleBinding"),
    ("scheduling.k8s.io", _BOTH, "PriorityClass", ""),
    ("storage.k8s.io", _BOTH, "CSIDriver CSINode StorageClass VolumeAttachment", ""),
    ("storage.k8s.io", "v1beta1", "", "CSIStorageCapacity"),
)

# (group, version, kind): whether it is cluster-scoped.
SCOPES = {
    (group, version, kind): kind in cluster_scoped.split()
    for group, versions, cluster_scoped, namespaced in _TYPES
    for version in versions.split()
    for kind in f"{cluster_scoped} {namespaced}".split()
}


def builtin_rules(group: str, version: str, kind: str) -> Rules | None:
    return _RULES.get(kind, _OBJECT) if (group, version, kind) in SCOPES else None
