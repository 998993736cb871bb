"""Where the API server's published schemas differ from what it does. Each row is the answer of a real one."""

from collections.abc import Collection
from itertools import pairwise

from krm.base.source import Path, keys_in
from krm.kyaml.nodes import Map

_REPLACED: dict[str, Map] = {
    "api.resource.Quantity": {"type": "quantity"},
    "pkg.runtime.RawExtension": {},
    "apiextensions.v1.CustomResourceSubresourceStatus": {"type": "object", "additionalProperties": False},
    # The schema of a list's elements. The server refuses the other form, a list of schemas.
    "apiextensions.v1.JSONSchemaPropsOrArray": {"$ref": "apiextensions.v1.JSONSchemaProps"},
}

# Called required, but the server takes an object without them. The tables in rules/ add any condition.
_NOT_REQUIRED = {
    "apiextensions.v1.CustomResourceDefinitionVersion": "served storage",
    "apiextensions.v1.CustomResourceConversion": "strategy",
    "apps.v1.ControllerRevision": "revision",
    "apps.v1.StatefulSetSpec": "serviceName",
    "batch.v1.PodFailurePolicy": "rules",
    "batch.v1.PodFailurePolicyOnPodConditionsPattern": "status",
    "core.v1.HTTPHeader": "value",
    "core.v1.ISCSIPersistentVolumeSource": "lun",
    "core.v1.ISCSIVolumeSource": "lun",
    "core.v1.LimitRangeSpec": "limits",
    "core.v1.PreferredSchedulingTerm": "preference",
    "core.v1.SleepAction": "seconds",
    "core.v1.Sysctl": "value",
    "discovery.v1.EndpointSlice": "endpoints",
    "meta.v1.OwnerReference": "apiVersion kind name uid",
    "networking.v1.NetworkPolicySpec": "podSelector",
    "rbac.v1.RoleRef": "apiGroup",
    "resource.v1.DeviceClass": "spec",
    "resource.v1.ResourceClaim": "spec",
    "resource.v1.ResourceClaimTemplate": "spec",
    "resource.v1.ResourceClaimTemplateSpec": "spec",
    "scheduling.v1.PriorityClass": "value",
    "storage.v1.CSIDriver": "spec",
    "storage.v1.TokenRequest": "audience",
}

# The server takes any text here, or drops the field unless a feature gate is on.
_NOT_ENUMS = {
    "core.v1.ImageVolumeSource": "pullPolicy",
    "core.v1.Lifecycle": "stopSignal",
}

# A repeated key in these lists is refused only by server-side apply.
_REPEATS_TOLERATED = {
    "admissionregistration.v1.ValidatingAdmissionPolicySpec": "variables",
    "apiextensions.v1.JSONSchemaProps": "x-kubernetes-validations",
    "core.v1.Container": "env ports",
    "core.v1.PodSpec": "hostAliases imagePullSecrets",
    "core.v1.ServiceAccount": "secrets",
    "discovery.v1.Endpoint": "addresses",
    "flowcontrol.v1.NonResourcePolicyRule": "nonResourceURLs verbs",
    "flowcontrol.v1.ResourcePolicyRule": "apiGroups namespaces resources verbs",
    "meta.v1.ObjectMeta": "finalizers ownerReferences",
    "storage.v1.CSIDriverSpec": "volumeLifecycleModes",
}
REPEATS_TOLERATED = "x-repeats-tolerated"

# Unless its feature gate is on, the server drops such a field before validation. Each is the end of a path
# without list indexes.
_GATED = {
    ("volumes", "image"): "ImageVolume",
    ("sources", "clusterTrustBundle"): "ClusterTrustBundleProjection",
    ("sources", "podCertificate"): "PodCertificateRequest",
    ("valueFrom", "fileKeyRef"): "EnvFiles",
    ("containers", "restartPolicyRules"): "ContainerRestartRules",
    ("initContainers", "restartPolicyRules"): "ContainerRestartRules",
    ("spec", "resourceClaims"): "DynamicResourceAllocation",
    ("resources", "claims"): "DynamicResourceAllocation",
    ("containers", "resizePolicy"): "InPlacePodVerticalScaling",
    ("initContainers", "resizePolicy"): "InPlacePodVerticalScaling",
}


def is_dropped(path: Path, enabled_gates: Collection[str]) -> bool:
    """Return whether a path leads through a field whose feature gate is off."""
    fields = pairwise(keys_in(path))
    return any(field in _GATED and _GATED[field] not in enabled_gates for field in fields)


def is_read_loosely(path: Path) -> bool:
    """Return whether a field of a CRD's schema lies below `items`, where any keyword passes."""
    if "openAPIV3Schema" not in path:
        return False
    keywords = iter(path[path.index("openAPIV3Schema") + 1 : -1])
    for keyword in keywords:
        if keyword == "items":
            return True
        if keyword == "properties":
            next(keywords, None)  # a field's name
    return False


def corrected(name: str, schema: Map) -> Map:
    """Return the schema of a built-in definition as the server applies it."""
    if name in _REPLACED:
        return _REPLACED[name]
    optional = _NOT_REQUIRED.get(name, "").split()
    properties = dict(schema.get("properties", {}))
    for field in properties.keys() & _NOT_ENUMS.get(name, "").split():
        properties[field] = {"type": "string"}
    for field in properties.keys() & _REPEATS_TOLERATED.get(name, "").split():
        properties[field] = properties[field] | {REPEATS_TOLERATED: True}
    required = [field for field in schema.get("required", ()) if field not in optional]
    return schema | {"properties": properties, "required": required}
