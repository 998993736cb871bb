"""Guess which kind of resource a field refers to. Each table is by the end of its name, in lower case."""

from typing import Any

from krm.kyaml.model.nodes import Map
from krm.kyaml.model.scalars import text_of

# Fields that hold a name.
_NAMES = {
    "secretname": "Secret",
    "existingsecret": "Secret",
    "configmapname": "ConfigMap",
    "existingconfigmap": "ConfigMap",
    "serviceaccountname": "ServiceAccount",
    "claimname": "PersistentVolumeClaim",
    "existingclaim": "PersistentVolumeClaim",
    "ingressclassname": "IngressClass",
    "storageclassname": "StorageClass",
    "priorityclassname": "PriorityClass",
    "runtimeclassname": "RuntimeClass",
    "gatewayclassname": "GatewayClass",
}
# Fields that hold a list of names.
_NAME_LISTS = {"secrets": "Secret", "configmaps": "ConfigMap"}
# Fields that hold a map with `name` and no `kind`, or a list of such.
_MAPS = {
    **dict.fromkeys(("secret", "secrets", "secretref", "secretkeyref", "certificaterefs"), "Secret"),
    **dict.fromkeys(("configmap", "configmapref", "configmapkeyref"), "ConfigMap"),
    **dict.fromkeys(("service", "services", "serviceref", "backendrefs"), "Service"),
    "serviceaccountref": "ServiceAccount",
    "scaletargetref": "Deployment",
    "parentrefs": "Gateway",
    "issuerref": "Issuer",
}
# Annotations that hold `namespace/name`.
_ANNOTATIONS = {"/inject-ca-from": "Certificate", "-secret": "Secret", "-configmap": "ConfigMap"}
# The kinds that RBAC rules usually name.
_RULE_KINDS = """ConfigMap Secret PersistentVolume PersistentVolumeClaim Service ServiceAccount Deployment
    StatefulSet DaemonSet CronJob Job Pod Ingress Lease Role ClusterRole RoleBinding ClusterRoleBinding
    PriorityClass StorageClass MutatingWebhookConfiguration ValidatingWebhookConfiguration"""


def kind_at(node: Map | list[Any], key: Any, field: Any, own_kind: str) -> str:
    """Return the kind that `node[key]` names, or "". `field` is the key under which `node` lies."""
    if isinstance(node, list):
        return _by_ending(field, _NAME_LISTS)
    if key != "name":
        return _by_ending(key, _NAMES)
    if "kind" in node:
        return text_of(node["kind"])
    if field == "service" and node.keys().isdisjoint(("namespace", "port", "path")):
        return ""  # in a chart's values, the name of a Service to create
    return own_kind if field == "dependsOn" else _by_ending(field, _MAPS)


def may_be_of_group(reference: Map | list[Any], group: str) -> bool:
    """Return false if the reference spells out another API group."""
    if isinstance(reference, list):
        return True
    if "apiVersion" in reference:
        return text_of(reference["apiVersion"]).rpartition("/")[0] == group
    return text_of(reference.get("group", reference.get("apiGroup", group)) or "") in (group, "core")


def kind_in_annotation(key: str) -> str:
    return _by_ending(key, _ANNOTATIONS)


def rule_types(rule: Map) -> list[str]:
    """Return the `resources` of an RBAC rule, without their subresources."""
    resources = rule.get("resources")
    return [text_of(each).partition("/")[0] for each in resources] if type(resources) is list else []


def rule_kinds(rule: Map) -> list[str]:
    """Return the well-known kinds that an RBAC rule is for."""
    plurals = rule_types(rule)
    return [
        kind for kind in _RULE_KINDS.split() if kind.lower() + ("es" if kind[-1] == "s" else "s") in plurals
    ]


def _by_ending(field: Any, kinds: dict[str, str]) -> str:
    lowered = text_of(field).lower()
    return next((kind for ending, kind in kinds.items() if lowered.endswith(ending)), "")
