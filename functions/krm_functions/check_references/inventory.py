"""What the cluster is known to have: the items, what they ask operators to make, and what is always there."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice

from krm.sdk import Resource
from krm.sdk.cluster import (
    BUILT_IN_NAMESPACES,
    Cluster,
    Key,
    dig,
    is_cluster_scoped,
    is_copied_elsewhere,
    made_secrets,
    maps_at,
    once_if_frozen,
    text_at,
)

from .name_index import NameIndex

_OF_THE_BOOTSTRAP = ("GitRepository", "OCIRepository", "Bucket", "Secret", "Kustomization")
_ALWAYS_THERE = (
    *(f"Namespace/{name}" for name in BUILT_IN_NAMESPACES),
    *(f"{kind}/flux-system/flux-system" for kind in _OF_THE_BOOTSTRAP),
    *(f"ClusterRole/{name}" for name in ("cluster-admin", "admin", "edit", "view", "system:*")),
    *("Namespace/flux-system", "Namespace/argocd", "PriorityClass/system-*"),
    *("ServiceAccount/default", "ConfigMap/kube-root-ca.crt", "ConfigMap/istio-ca-root-cert"),
    *("ConfigMap/openshift-service-ca.crt", "Service/default/kubernetes"),
)
_ISSUER_ANNOTATIONS = ("cert-manager.io/issuer", "cert-manager.io/cluster-issuer", "kubernetes.io/tls-acme")
_WITH_DEFAULT = re.compile(r"\$\{\w+:?[-=]([\w.-]*)\}")
# For hints, whose cost must not grow with the cluster.
_MOST_LISTED = 30
_index_of = lru_cache(maxsize=64)(NameIndex)  # the builds and clusters of a repository have the same names


class Inventory:
    def __init__(self, cluster: Cluster, existing: Sequence[str]) -> None:
        self._by_name: dict[tuple[str, str], dict[str, list[Resource]]] = {}
        self._names: dict[tuple[str, str], dict[str, None]] = {}
        self._patterns: dict[str, list[str]] = {}
        self._indexes: dict[tuple[str, str], NameIndex] = {}
        self._copied: dict[tuple[str, str], bool] = {}
        self.kinds: set[str] = set()
        for resource in cluster.resources:
            for key, source in _keys_of(resource):
                self.add(key, source)
        for pattern in (*_ALWAYS_THERE, *existing):
            key, has_wildcard = _parsed(pattern)
            if has_wildcard:
                self._patterns.setdefault(key.kind if key.kind.isalnum() else "*", []).append(pattern)
            else:
                self.add(key)

    def add(self, key: Key, source: Resource | None = None) -> None:
        """Note an object. One without a namespace counts in every namespace."""
        kind, namespace, name = key
        if namespace and is_cluster_scoped(kind):  # kustomize gives one to a kind that it does not know
            namespace = ""
        sources = self._by_name.setdefault((kind, name), {}).setdefault(namespace, [])
        if source:
            sources.append(source)
            self.kinds.add(kind)
        self._names.setdefault((kind, namespace), {})[name] = None

    def has(self, key: Key) -> bool:
        found = self._by_name.get((key.kind, key.name), {})
        if key.namespace in found or "" in found or (found and not key.namespace):
            return True
        names = f"{key.kind}/{key.name}", str(key)
        patterns = (*self._patterns.get(key.kind, ()), *self._patterns.get("*", ()))
        if any(fnmatchcase(names[pattern.count("/") > 1], pattern) for pattern in patterns):
            return True
        if key.kind not in ("Secret", "ConfigMap"):
            return False
        if (tag := (key.kind, key.name)) not in self._copied:
            self._copied[tag] = any(
                is_copied_elsewhere(each) for sources in found.values() for each in sources
            )
        return self._copied[tag]

    def sources_of(self, key: Key) -> list[Resource]:
        """Return the items that are the object, or that have an operator make it."""
        return self._by_name.get((key.kind, key.name), {}).get(key.namespace, [])

    def names_beside(self, key: Key) -> list[str]:
        """Return the first names of that kind in that namespace."""
        return list(islice(self._names.get(key[:2], ()), _MOST_LISTED))

    def index_beside(self, key: Key) -> NameIndex:
        """Return all the names of that kind in that namespace. Ask only once all of that kind are added."""
        if key[:2] not in self._indexes:
            self._indexes[key[:2]] = _index_of(tuple(self._names.get(key[:2], ())))
        return self._indexes[key[:2]]

    def namespaces_of(self, key: Key) -> list[str]:
        """Return the first namespaces that have an object of that kind and name."""
        return list(islice(self._by_name.get((key.kind, key.name), ()), _MOST_LISTED))


@lru_cache(maxsize=1024)
def _parsed(pattern: str) -> tuple[Key, bool]:
    kind, *namespace, name = pattern.split("/", 2) if "/" in pattern else (pattern, "*")
    return Key(kind, "".join(namespace), name), any(sign in pattern for sign in "*?[")


@once_if_frozen
def _keys_of(resource: Resource) -> list[tuple[Key, Resource | None]]:
    """Return the keys that an item accounts for, each with the item if it surely does."""
    key = Key.of(resource)
    keys: list[tuple[Key, Resource | None]] = [(key, resource)]
    if "${" in key.name:  # only the cluster knows the variable, which is most likely unset
        keys.append((key._replace(name=_WITH_DEFAULT.sub(r"\1", key.name)), None))
    if key.namespace != resource.namespace:  # whatever applies the object may yet give it another
        keys.append((key._replace(namespace=""), None))
    if "." in resource.group:
        keys += ((each, resource) for each in _made_for(resource))
    return keys


def _made_for(resource: Resource) -> Iterator[Key]:
    kind, namespace, spec = resource.kind, resource.namespace, resource.body.get("spec")
    yield from made_secrets([resource])
    if kind == "ArtifactGenerator":
        yield from (
            Key("ExternalArtifact", namespace, text_at(each, "name")) for each in maps_at(spec, "artifacts")
        )
    elif kind == "HelmRelease" and dig(spec, "chart"):
        source_namespace = text_at(spec, "chart", "spec", "sourceRef", "namespace") or namespace
        yield Key("HelmChart", source_namespace, f"{namespace}-{resource.name}")
    elif kind in ("Ingress", "Gateway") and not resource.annotations.keys().isdisjoint(_ISSUER_ANNOTATIONS):
        names = [text_at(each, "secretName") for each in maps_at(spec, "tls")]
        for listener in maps_at(spec, "listeners"):
            names += (text_at(each, "name") for each in maps_at(listener, "tls", "certificateRefs"))
        yield from (Key("Secret", namespace, name) for name in names)
