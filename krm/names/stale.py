"""Find references that a rename, a hash or a move left behind, because no table lists their field."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from krm.kyaml.nodes import Map
from krm.kyaml.resource import CLUSTER_SCOPE, Resource
from krm.kyaml.scalars import text_of
from krm.kyaml.source import Path, format_path
from krm.names.history import HELM_GENERATED

# The end of a field's name, in lower case, and the kind that such a field refers to.
_NAME_FIELDS = {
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
# The same for the field that holds a map with `name` and no `kind`.
_REFERENCE_FIELDS = {
    **dict.fromkeys(("secret", "secrets", "secretref", "secretkeyref", "certificaterefs"), "Secret"),
    **dict.fromkeys(("configmap", "configmapref", "configmapkeyref"), "ConfigMap"),
    **dict.fromkeys(("service", "serviceref", "backendrefs"), "Service"),
    "serviceaccountref": "ServiceAccount",
    "parentrefs": "Gateway",
    "issuerref": "Issuer",
}


class StaleReference(NamedTuple):
    referrer: Resource
    path: Path
    target: Resource

    @property
    def message(self) -> str:
        return (
            f"{format_path(self.path)} of {self.referrer} was left behind: what it names is now {self.target}"
        )

    @property
    def help(self) -> str:
        if HELM_GENERATED in self.referrer.marks and not self.referrer.namespace:
            return "namespace: skips chart output; have the chart set metadata.namespace, or patch it in"
        path = "/".join(part.replace("/", "\\/") for part in self.path if isinstance(part, str))
        return (
            "write the new value, or add to a file under configurations:\n"
            f"  nameReference:\n  - kind: {self.target.kind}\n    fieldSpecs:\n"
            f"    - {{kind: {self.referrer.kind}, path: {path}}}"
        )


def stale_references(resources: Collection[Resource]) -> Iterator[StaleReference]:
    finder = _Finder(resources)
    for referrer in resources if finder.old_names else ():
        if referrer.kind in ("ConfigMap", "Secret"):
            continue
        is_crd = referrer.kind == "CustomResourceDefinition"
        for field, value in referrer.body.items():
            if is_crd and type(value) is dict:
                value = {"conversion": value.get("conversion")}
            if field not in ("metadata", "status") and type(value) in (dict, list):
                for path, target in finder.search(value, text_of(field), referrer):
                    yield StaleReference(referrer, (text_of(field), *path), target)


class _Finder:
    def __init__(self, resources: Collection[Resource]) -> None:
        self.present = {resource.current for resource in resources}
        # By kind, old name and namespace: resources that have left that namespace, or are in it under
        # another name. None stands for any namespace.
        self.departed: dict[tuple[str, str, str], Resource] = {}
        self.renamed: dict[tuple[str, str, str | None], Resource] = {}
        for resource in resources:
            if not resource.previous or resource.is_local_config:
                continue
            now = resource.effective_namespace
            for _, name, namespace in resource.previous:
                if namespace != now:
                    self.departed[resource.kind, name, namespace] = resource
                if name != resource.name:
                    self.renamed[resource.kind, name, now] = self.renamed[resource.kind, name, None] = (
                        resource
                    )
        self.old_names = {name for _, name, _ in (*self.departed, *self.renamed)}

    def search(self, node: Any, field: str, referrer: Resource) -> list[tuple[Path, Resource]]:
        found = []
        is_map = type(node) is dict
        key: Any
        for key, value in node.items() if is_map else enumerate(node):
            if isinstance(value, str):
                if value in self.old_names and is_map and (hit := self.judge(node, key, field, referrer)):
                    found.append(hit)
            elif type(value) in (dict, list) and key != "metadata":
                for path, target in self.search(value, key if is_map else field, referrer):
                    found.append(((text_of(key) if is_map else key, *path), target))
        return found

    def judge(self, node: Map, key: str, field: str, referrer: Resource) -> tuple[Path, Resource] | None:
        if key == "name":
            kind = text_of(node["kind"]) if "kind" in node else _kind_for(field, _REFERENCE_FIELDS)
        else:
            kind = _kind_for(key, _NAME_FIELDS)
        name = node[key]
        written = text_of(node.get("namespace") or "") if key == "name" else ""
        namespace = written or referrer.effective_namespace
        if not kind or (kind, name, namespace) in self.present or (kind, name, CLUSTER_SCOPE) in self.present:
            return None
        if written and (target := self.departed.get((kind, name, written))):
            return (), target
        is_anywhere = not written and HELM_GENERATED in referrer.marks and not referrer.namespace
        target = self.renamed.get((kind, name, None if is_anywhere else namespace))
        target = target or self.renamed.get((kind, name, CLUSTER_SCOPE))
        return ((text_of(key),), target) if target else None


def _kind_for(field: Any, endings: dict[str, str]) -> str:
    lowered = text_of(field).lower()
    return next((kind for ending, kind in endings.items() if lowered.endswith(ending)), "")
