"""Guess which kind of resource a field refers to. Each table is by the end of its name, in lower case."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from krm.kyaml.nodes import Map
from krm.kyaml.scalars import text_of

# Fields, environment variables and flags that hold a name.
_NAMES = {
    **dict.fromkeys(("secret", "secretname", "secretref", "credentialname"), "Secret"),
    **dict.fromkeys(("configmap", "configmapname", "configmapref"), "ConfigMap"),
    **dict.fromkeys(("serviceaccount", "serviceaccountname"), "ServiceAccount"),
    **dict.fromkeys(("claimname", "existingclaim"), "PersistentVolumeClaim"),
    **dict.fromkeys(("storageclass", "storageclassname"), "StorageClass"),
    **dict.fromkeys(("subdomain", "publishservice", "backendservice"), "Service"),
    "ingressclassname": "IngressClass",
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
    "claimref": "PersistentVolumeClaim",
    "scaletargetref": "Deployment",
    "parentrefs": "Gateway",
}
# Annotations that hold `name` or `namespace/name`, or several with commas between them.
_ANNOTATIONS = {
    **dict.fromkeys(("-secret", "secret.reloader.stakater.com/reload"), "Secret"),
    **dict.fromkeys(("-configmap", "configmap.reloader.stakater.com/reload"), "ConfigMap"),
    "/inject-ca-from": "Certificate",
    "/service-account.name": "ServiceAccount",
    "cert-manager.io/cluster-issuer": "ClusterIssuer",
    "cert-manager.io/issuer": "Issuer",
}
_HOSTS = ("host", "hosts", "hostname", "addr", "address", "server", "endpoint", "dnsnames")
# Other variables, such as METRICS_NAMESPACE, need not mean one of Kubernetes.
_NAMESPACE_VARIABLES = [
    f"{start}NAMESPACE"
    for start in (
        "",
        "K8S_",
        "KUBE_",
        "KUBERNETES_",
        "LEADER_ELECTION_",
        "OPERATOR_",
        "POD_",
        "SYSTEM_",
        "WATCH_",
    )
]
_NAMESPACE_FIELDS = ("matchNames", "namespaces", "kubernetes.io/metadata.name")


def kind_at(node: Map | list[Any], key: Any, field: Any, own_kind: str, candidates: Iterable[str]) -> str:
    """Return the kind that `node[key]` names, or "".

    `field` is the key under which `node` lies, and `candidates` are the kinds that have had the name.
    """
    if isinstance(node, list):
        return _by_ending(_plain(field), _NAME_LISTS)
    if key == "serviceAccount" and "serviceAccountName" in node:
        return ""  # the old spelling, which then does not count
    if key != "name":
        return kind_in_setting(setting_name(node, key, field))
    if "kind" in node:
        return text_of(node["kind"])
    if field == "service" and node.keys().isdisjoint(("namespace", "port", "path")):
        return ""  # in a chart's values, the name of a Service to create
    if field == "dependsOn":
        return own_kind
    plain = _plain(field)
    by_own_name = (kind for kind in candidates if plain.removesuffix("s").endswith(f"{kind.lower()}ref"))
    return _by_ending(plain, _MAPS) or next(by_own_name, "")


def setting_name(node: Map | list[Any], key: Any, field: Any) -> str:
    """Return the name of the setting `node[key]`: its key, that of its list, or its variable's name."""
    if isinstance(node, list):
        return str(field)
    return str(node.get("name") if key == "value" else key)


@lru_cache(maxsize=1024)
def kind_in_setting(name: str) -> str:
    """Return the kind that a field, a variable such as TLS_SECRET_NAME or a flag names, or ""."""
    return _by_ending(_plain(name), _NAMES)


@lru_cache(maxsize=1024)
def holds_host(name: str) -> bool:
    """Return whether a field or variable is for a host to connect to, and not a pod's own or a header."""
    return _plain(name).endswith(_HOSTS) and name not in ("hostname", "HOSTNAME", "Host")


def holds_namespace(name: str) -> bool:
    """Return whether a field selects namespaces, or is a variable such as WATCH_NAMESPACE."""
    return name in _NAMESPACE_FIELDS or name in _NAMESPACE_VARIABLES


def may_be_of_group(reference: Map | list[Any], group: str) -> bool:
    """Return false if the reference spells out another API group."""
    if isinstance(reference, list):
        return True
    if "apiVersion" in reference:
        return text_of(reference["apiVersion"]).rpartition("/")[0] == group
    return text_of(reference.get("group", reference.get("apiGroup", group)) or "") in (group, "core")


@lru_cache(maxsize=1024)
def kind_in_annotation(key: str) -> str:
    return _by_ending(key.lower(), _ANNOTATIONS)


def rule_types(rule: Map) -> list[str]:
    """Return the `resources` of an RBAC rule, without their subresources."""
    resources = rule.get("resources")
    return [text_of(each).partition("/")[0] for each in resources] if type(resources) is list else []


def is_rule_for(rule: Map, kind: str) -> bool:
    """Return whether the `resources` of an RBAC rule have the plural of the kind."""
    word = kind.lower()
    return not {word, f"{word}s", f"{word}es", f"{word[:-1]}ies"}.isdisjoint(rule_types(rule))


def _plain(name: Any) -> str:
    return str(name).lower().replace("_", "").replace("-", "")


def _by_ending(name: str, kinds: dict[str, str]) -> str:
    return next((kind for ending, kind in kinds.items() if name.endswith(ending)), "")
