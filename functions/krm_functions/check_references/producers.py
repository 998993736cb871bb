"""What may put objects into the cluster that are not among the items: unrendered units, charts, operators."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cached_property

from krm.sdk import Resource
from krm.sdk.cluster import Cluster, Key, dig, maps_at, once_if_frozen, target_namespace, text_at, texts_with

from .app_template import kinds_never_made

ANYWHERE = ""
_CHARTS = {
    ("helm.toolkit.fluxcd.io", "HelmRelease"),
    ("helm.cattle.io", "HelmChart"),
    ("fluxcd.controlplane.io", "FluxInstance"),
}
_UNITS = {
    ("kustomize.toolkit.fluxcd.io", "Kustomization"),
    ("fluxcd.controlplane.io", "ResourceSet"),
    ("argoproj.io", "Application"),
    ("argoproj.io", "ApplicationSet"),
}
# The custom resources of these groups and kinds make nothing, or only what `made_secrets` lists.
_PASSIVE_GROUPS = (
    *(".k8s.io", ".fluxcd.io", "external-secrets.io", "cert-manager.io", "bitnami.com", "onepassword.com"),
    *(
        "cilium.io",
        "traefik.io",
        "traefik.containo.us",
        "gateway.envoyproxy.io",
        "metallb.io",
        "keda.sh",
        "cni.cncf.io",
    ),
    *("networking.istio.io", "security.istio.io", "route.openshift.io", "volsync.backube"),
)
_PASSIVE_KINDS = re.compile(
    r"Monitor$|Rule$|Scrape|Probe$|Dashboard$|Datasource$|Backup$|^AppProject$|^Rollout$"
)
_ACTIVE_KINDS = ("Gateway", "ClusterExternalSecret", "Bundle", "SecretProviderClass")
_FEWEST_WITH_A_PREFIX = 8
_NAME_FIELDS = (
    ("metadata", "name"),
    ("spec", "releaseName"),
    ("spec", "chart"),
    ("spec", "chart", "spec", "chart"),
    ("spec", "values", "fullnameOverride"),
    ("spec", "values", "nameOverride"),
    ("spec", "source", "chart"),
    ("spec", "source", "helm", "releaseName"),
)


class Producer:
    """An object that stands for further objects, which are out of sight."""

    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        tag = resource.group, resource.kind
        self.is_chart = tag in _CHARTS
        self.is_unit = tag in _UNITS
        """A unit applies manifests, so it may bring any kind of object."""
        target = target_namespace(resource)
        is_global = self.is_unit or resource.cluster_scoped or resource.group == "trust.cert-manager.io"
        self.namespace = target or (ANYWHERE if is_global else resource.namespace)

    @property
    def may_apply_manifests(self) -> bool:
        """Whether this is a unit, unless it is an Application that is out of sight for a chart."""
        spec = self.resource.body.get("spec")
        return self.is_unit and not any(
            dig(each, "chart") for each in (dig(spec, "source"), *maps_at(spec, "sources"))
        )

    @cached_property
    def never_makes(self) -> set[str]:
        return kinds_never_made(self.resource)

    @cached_property
    def words(self) -> set[str]:
        # The bootstrap unit is named like its source, and not like what it applies.
        names = (text_at(self.resource.body, *field) for field in _NAME_FIELDS)
        return {word for name in names if name != "flux-system" for word in words_of(name)}

    @cached_property
    def names(self) -> set[str]:
        """The texts in the producer's settings that could be an object's name."""
        return set(re.findall(r"'([\w.:-]+)'", self.text))

    def spells_out(self, key: Key) -> bool:
        """Return whether the settings hold the object: whole, or in a block such as `clusterIssuers`."""
        if key.name not in self.text:
            return False
        if "apiVersion" in self.text and key.kind in self.text:
            return True
        block = f"{key.kind.removeprefix('Cluster')}s".lower()
        if block not in self.text.lower():
            return False
        paths = (path for path, value in texts_with("", self.resource.body) if key.name in (value, *path))
        return any(str(part).lower().endswith(block) for path in paths for part in path)

    @cached_property
    def text(self) -> str:
        spec = self.resource.body.get("spec")
        return repr(spec.get("values") if self.is_chart and type(spec) is dict else spec)


@once_if_frozen
def as_producer(resource: Resource) -> Producer:
    return Producer(resource)


class Producers:
    def __init__(self, cluster: Cluster) -> None:
        rendered = {unit.declaration for unit in cluster.units if not unit.entry.out_of_sight}
        found = (each for each in cluster.resources if _produces(each) and each not in rendered)
        self.all = list(map(as_producer, found))
        self.units = [each for each in self.all if each.is_unit]
        self.charts = [each for each in self.all if each.is_chart]
        self._has_unit_for_anywhere = any(each.namespace == ANYWHERE for each in self.units)
        self._by_namespace: dict[str, list[Producer]] = {}
        self._kustomizations = cluster.of_kind("Kustomization")
        self._by_word: dict[str | None, dict[str, list[Producer]]] = {}
        self._by_name: dict[str | None, dict[str, list[Producer]]] = {}
        for producer in self.all:
            self._by_namespace.setdefault(producer.namespace, []).append(producer)

    def in_namespace(self, namespace: str) -> list[Producer]:
        return self._by_namespace.get(namespace, [])

    def reach(self, namespace: str, but: Collection[Resource] = ()) -> bool:
        """Return whether anything out of sight may put an object into the namespace."""
        near = self.in_namespace(namespace) if namespace else self.all
        return any(each.resource not in but for each in near) or self._has_unit_for_anywhere

    def may_spell_out(self, key: Key, but: Collection[Resource] = ()) -> bool:
        """Return whether a chart's values, or a policy that makes objects, may hold the object."""
        return any(each.spells_out(key) for each in self.all if not (each.is_unit or each.resource in but))

    def named_like(self, key: Key, but: Collection[Resource] = ()) -> Iterator[Producer]:
        """Yield the producers that share a word with the name. What a producer makes is named after it."""
        common = self._common_words if key.kind == "Kustomization" else ()
        words = [word for word in words_of(key.name) if word not in common]
        for place in _places(key):
            if place not in self._by_word:
                index = self._by_word[place] = {}
                for producer in self._in(place):
                    for word in producer.words:
                        index.setdefault(word, []).append(producer)
            found = (each for word in words for each in self._by_word[place].get(word, ()))
            yield from (
                each for each in found if each.resource not in but and key.kind not in each.never_makes
            )

    def mention(self, key: Key, but: Collection[Resource] = ()) -> bool:
        """Return whether the settings of a producer that reaches the namespace have the name."""
        for place in _places(key):
            if place not in self._by_name:
                index = self._by_name[place] = {}
                for producer in self._in(place):
                    for name in producer.names:
                        index.setdefault(name, []).append(producer)
        found = (each for place in _places(key) for each in self._by_name[place].get(key.name, ()))
        return any(each.resource not in but and key.kind not in each.never_makes for each in found)

    @cached_property
    def _common_words(self) -> set[str]:
        """The words in most names of Kustomizations, such as `cluster-apps`, which tie no two together."""
        names = [each.name for each in self._kustomizations]
        counts = Counter(word for name in names for word in set(words_of(name)))
        return {word for word, count in counts.items() if count >= max(_FEWEST_WITH_A_PREFIX, len(names) / 2)}

    def _in(self, place: str | None) -> list[Producer]:
        return self.all if place is None else self.in_namespace(place)


def _places(key: Key) -> tuple[str | None, ...]:
    """Return the namespaces whose producers reach an object. None stands for all."""
    return (key.namespace, ANYWHERE) if key.namespace else (None,)


def words_of(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", name)


@once_if_frozen
def _produces(resource: Resource) -> bool:
    group, kind = resource.group, resource.kind
    if "." not in group:
        return False
    if (group, kind) in _CHARTS or (group, kind) in _UNITS or kind in _ACTIVE_KINDS:
        return True
    return not group.endswith(_PASSIVE_GROUPS) and not _PASSIVE_KINDS.search(kind)
