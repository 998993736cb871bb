"""Find the changes to an object that the API server refuses. Tests apply each one to a real server."""

import base64
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from krm.apiserver.formats import parse_quantity
from krm.kyaml.nodes import Map, dig, maps_at, to_json_data
from krm.kyaml.scalars import printed_text
from krm.model.cluster.pods import pod_template
from krm.model.resources.resource import Resource

IMMUTABLE_FIELDS = {
    ("", "PersistentVolumeClaim"): "spec.accessModes spec.dataSource spec.dataSourceRef "
    "spec.resources.limits spec.selector spec.storageClassName spec.volumeMode spec.volumeName",
    ("", "PersistentVolume"): "spec.nodeAffinity spec.volumeMode",
    ("", "ResourceQuota"): "spec.scopes",
    ("", "Secret"): "type",
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "spec.names.kind spec.scope",
    ("apps", "DaemonSet"): "spec.selector",
    ("apps", "Deployment"): "spec.selector",
    ("apps", "ReplicaSet"): "spec.selector",
    ("apps", "StatefulSet"): "spec.podManagementPolicy spec.selector spec.serviceName "
    "spec.volumeClaimTemplates",
    ("batch", "Job"): "spec.backoffLimitPerIndex spec.completionMode spec.managedBy spec.podFailurePolicy "
    "spec.selector spec.successPolicy",
    ("discovery.k8s.io", "EndpointSlice"): "addressType",
    ("networking.k8s.io", "IngressClass"): "spec.controller",
    ("node.k8s.io", "RuntimeClass"): "handler",
    ("rbac.authorization.k8s.io", "ClusterRoleBinding"): "roleRef",
    ("rbac.authorization.k8s.io", "RoleBinding"): "roleRef",
    ("resource.k8s.io", "ResourceClaim"): "spec",
    ("resource.k8s.io", "ResourceClaimTemplate"): "spec",
    ("scheduling.k8s.io", "PriorityClass"): "preemptionPolicy value",
    ("storage.k8s.io", "CSIDriver"): "spec.attachRequired spec.volumeLifecycleModes",
    ("storage.k8s.io", "StorageClass"): "parameters provisioner reclaimPolicy volumeBindingMode",
    ("storage.k8s.io", "VolumeAttributesClass"): "driverName parameters",
}
# These can be set while they have no value.
_SET_ONCE = ("spec.nodeAffinity",)
# Writing out what the server fills in anyway changes nothing. By a field's name, or `parent.name`.
_DEFAULTS: dict[str, Any] = {
    "attachRequired": True,
    "completionMode": "NonIndexed",
    "defaultMode": 0o644,
    "dnsPolicy": "ClusterFirst",
    "fieldRef.apiVersion": "v1",
    "podManagementPolicy": "OrderedReady",
    "ports.protocol": "TCP",
    "preemptionPolicy": "PreemptLowerPriority",
    "reclaimPolicy": "Delete",
    "roleRef.apiGroup": "rbac.authorization.k8s.io",
    "schedulerName": "default-scheduler",
    "status.phase": "Pending",
    "terminationGracePeriodSeconds": 30,
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "type": "Opaque",
    "volumeBindingMode": "Immediate",
    "volumeClaimTemplates.apiVersion": "v1",
    "volumeClaimTemplates.kind": "PersistentVolumeClaim",
    "volumeLifecycleModes": ["Persistent"],
    "volumeMode": "Filesystem",
}
_MAPS_OF_QUANTITIES = ("limits", "requests")
# In a volume's `spec`, every other field says where the volume is.
_NOT_VOLUME_SOURCE = (
    "accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName "
    "volumeAttributesClassName volumeMode"
)
# The field, and the type that allows no `rollingUpdate` in it.
_STRATEGIES = {"Deployment": ("strategy", "Recreate"), "StatefulSet": ("updateStrategy", "OnDelete")}
_MUTABLE_IN_POD = ("activeDeadlineSeconds", "schedulingGates", "tolerations")
_MUTABLE_IN_SUSPENDED_JOB = ("affinity", "nodeSelector", "schedulingGates", "tolerations")


def refused_changes(old: Resource, new: Resource) -> list[str]:
    """Return a sentence for each change from `old` to `new` that the API server refuses."""
    kind = new.group, new.kind
    if kind not in IMMUTABLE_FIELDS and kind not in _RULES:
        return []
    before, after = (_as_stored(each) for each in (old, new))
    refusals = []
    for field in IMMUTABLE_FIELDS.get(kind, "").split():
        old_value, new_value = (dig(each, *field.split(".")) for each in (before, after))
        if old_value != new_value and not (old_value is None and field in _SET_ONCE):
            refusals.append(_immutable(field))
    if kind in _RULES:
        refusals += _RULES[kind](before, after)
    return refusals


def refused_by_server_side_apply(old: Resource, new: Resource) -> Iterator[str]:
    """Yield the refusals due to a default, which no manager owns and so server-side apply never removes."""
    if new.group == "apps" and new.kind in _STRATEGIES:
        field, excluding = _STRATEGIES[new.kind]
        before, after = (_map(dig(each.body, "spec", field)) for each in (old, new))
        # A StatefulSet gets the default only along with its type.
        has_default = not before.get("type") or (before["type"] != excluding and new.kind == "Deployment")
        if has_default and not before.get("rollingUpdate") and after.get("type") == excluding:
            yield f"server-side apply keeps the default spec.{field}.rollingUpdate, which {excluding} forbids"
    pods = [pod_template(each) for each in (old, new)]
    volumes = [
        {str(each.get("name")): each for each in maps_at(pod.spec, "volumes")} if pod else {} for pod in pods
    ]
    for name, volume in volumes[1].items():
        if volumes[0].get(name, {}).keys() == {"name"} and volume.keys() - {"name", "emptyDir"}:
            yield f'server-side apply keeps the default emptyDir of "{name}", which forbids another source'


def _immutable(field: str) -> str:
    return f"{field} is immutable"


def _as_stored(resource: Resource) -> Map:
    """Return a body in which spellings that the server takes for the same are equal."""
    body = to_json_data(resource.body)
    payload = {field: _map(body.pop(field, None)) for field in ("binaryData", "data", "stringData")}
    for key, text in payload.pop("stringData").items():
        payload["data"][key] = base64.b64encode(printed_text(text).encode(errors="replace")).decode()
    return {**_normalised(body), **payload}


def _normalised(node: Any, parent: str = "") -> Any:
    """Return a copy without defaults and empty values, and with quantities as numbers."""
    if type(node) is list:
        return [_normalised(element, parent) for element in node]
    if type(node) is not dict:
        return node
    normal = {}
    for key, written in node.items():
        value = _normalised(written, key)
        if parent in _MAPS_OF_QUANTITIES:
            amount = parse_quantity(printed_text(value))
            value = value if amount is None else amount
        default = _DEFAULTS.get(key, _DEFAULTS.get(f"{parent}.{key}"))
        if key == "imagePullPolicy":
            default = _default_pull_policy(str(node.get("image")))
        if value not in (None, {}, [], default):
            normal[key] = value
    return normal


def _default_pull_policy(image: str) -> str:
    name, _, digest = image.rpartition("/")[2].partition("@")
    return "Always" if name.endswith(":latest") or not (":" in name or digest) else "IfNotPresent"


def _map(node: Any) -> Map:
    return node if type(node) is dict else {}


def _differing_keys(old: Any, new: Any) -> list[str]:
    old, new = _map(old), _map(new)
    return sorted(key for key in old.keys() | new.keys() if old.get(key) != new.get(key))


def _frozen_data(old: Map, new: Map) -> Iterator[str]:
    if old.get("immutable") is True:
        changed = _differing_keys(old, new)
        yield from (_immutable(field) for field in ("binaryData", "data", "immutable") if field in changed)


def _claim(old: Map, new: Map) -> Iterator[str]:
    before, after = (dig(each, "spec", "resources", "requests", "storage") for each in (old, new))
    if isinstance(before, Decimal) and isinstance(after, Decimal) and after < before:
        yield "spec.resources.requests.storage cannot shrink"


def _volume(old: Map, new: Map) -> Iterator[str]:
    if type(csi := dig(new, "spec", "csi")) is dict and not dig(
        old, "spec", "csi", "controllerExpandSecretRef"
    ):
        csi.pop("controllerExpandSecretRef", None)  # it may be added later
    for field in _differing_keys(old.get("spec"), new.get("spec")):
        if field not in _NOT_VOLUME_SOURCE.split():
            yield _immutable(f"spec.{field}")


def _service(old: Map, new: Map) -> Iterator[str]:
    before, after = _map(old.get("spec")), _map(new.get("spec"))
    types = {before.get("type"), after.get("type")}
    changed = _differing_keys(before, after)
    # An address or port that is no longer written stays as it was allocated.
    if "clusterIP" in changed and after.get("clusterIP") and "ExternalName" not in types:
        yield _immutable("spec.clusterIP")
    if types != {"LoadBalancer"}:
        return
    if "loadBalancerClass" in changed:
        yield _immutable("spec.loadBalancerClass")
    had_health_port = before.get("externalTrafficPolicy") == "Local"
    if "healthCheckNodePort" in changed and after.get("healthCheckNodePort") and had_health_port:
        yield _immutable("spec.healthCheckNodePort")


def _pod(old: Map, new: Map) -> Iterator[str]:
    for pod in (old, new):
        for container in maps_at(pod, "spec", "containers") + maps_at(pod, "spec", "initContainers"):
            container.pop("image", None)
    mutable = _MUTABLE_IN_POD + (("affinity", "nodeSelector") if dig(old, "spec", "schedulingGates") else ())
    for field in _differing_keys(old.get("spec"), new.get("spec")):
        if field not in mutable:
            yield _immutable(f"spec.{field}")
    for toleration in maps_at(old, "spec", "tolerations"):
        kept = (_differing_keys(toleration, each) for each in maps_at(new, "spec", "tolerations"))
        if not any(fields in ([], ["tolerationSeconds"]) for fields in kept):
            yield "spec.tolerations can only be added to"
            break


def _job(old: Map, new: Map) -> Iterator[str]:
    before, after = _map(old.get("spec")), _map(new.get("spec"))
    # With neither field written, both are 1.
    completions = [each.get("completions", None if "parallelism" in each else 1) for each in (before, after)]
    is_elastic = after.get("completionMode") == "Indexed" and completions[1] == after.get("parallelism", 1)
    is_written = "completions" in before or "completions" in after  # else the stored value stays
    if completions[0] != completions[1] and is_written and not is_elastic:
        yield _immutable("spec.completions")
    if before.get("suspend") is True:
        changed = _differing_keys(dig(before, "template", "spec"), dig(after, "template", "spec"))
        is_refused = any(field not in _MUTABLE_IN_SUSPENDED_JOB for field in changed)
    else:
        is_refused = before.get("template") != after.get("template")
    if is_refused:
        yield _immutable("spec.template")


def _definition(old: Map, new: Map) -> Iterator[str]:
    remaining = [version.get("name") for version in maps_at(new, "spec", "versions")]
    for version in maps_at(old, "spec", "versions"):
        if version.get("storage") is True and version.get("name") not in remaining:
            yield "spec.versions must keep the version in which objects are stored"


_RULES: dict[tuple[str, str], Callable[[Map, Map], Iterator[str]]] = {
    ("", "ConfigMap"): _frozen_data,
    ("", "PersistentVolume"): _volume,
    ("", "PersistentVolumeClaim"): _claim,
    ("", "Pod"): _pod,
    ("", "Secret"): _frozen_data,
    ("", "Service"): _service,
    ("apiextensions.k8s.io", "CustomResourceDefinition"): _definition,
    ("batch", "Job"): _job,
}
