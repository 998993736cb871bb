"""The one rule that says whether an object that git lacks is a mistake, since a cluster has more than git.

A missing object is a warning on any of these grounds, and otherwise at most a note:

1. A near miss: an object differs only by a typo, a name hash, its kind or its namespace.
2. The items are a whole cluster, and nothing that is out of sight could make the object.
3. The items are a whole cluster, and git has many objects of that kind for each one that it lacks.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from krm.sdk import Resource
from krm.sdk.cluster import Cluster, ClusterConfig, Key, Reference, Suggestion, typo_of

from .inventory import Inventory
from .producers import Producers

_SOURCES = ("GitRepository", "OCIRepository", "Bucket", "HelmRepository", "HelmChart", "ExternalArtifact")
_FLUX_KINDS = {*_SOURCES, "Kustomization", "HelmRelease", "ResourceSet", "Provider", "ImageRepository"}
# People write these kinds themselves. Charts and operators seldom make them.
_DECLARED = _FLUX_KINDS | {
    *("ImagePolicy", "SecretStore", "ClusterSecretStore", "Password", "Issuer", "ClusterIssuer", "Gateway"),
    *("HTTPRoute", "Middleware", "ValidatingAdmissionPolicy"),
}
# These come with a cluster or are made by hand, so seeing all of git proves nothing.
_OUTSIDE_GIT = {"Secret", "ServiceAccount", "Role", "ClusterRole", "PersistentVolume", "Namespace"}
# Charts name these after the release.
_NAMED_AFTER_RELEASE = ("Service", "Deployment", "StatefulSet")
_ALIKE_KINDS = (
    _SOURCES,
    ("ConfigMap", "Secret"),
    ("SecretStore", "ClusterSecretStore"),
    ("Issuer", "ClusterIssuer"),
    ("Role", "ClusterRole"),
    ("Deployment", "StatefulSet", "DaemonSet", "Rollout"),
)
_ALIKE = {kind: kinds for kinds in _ALIKE_KINDS for kind in kinds}
# For ground 3: how many names of a kind git must have for each one that it lacks.
_PRESENT_FOR_EACH_MISSING = dict.fromkeys((*_DECLARED, "Namespace"), 4) | {
    "ConfigMap": 8,
    "PersistentVolumeClaim": 8,
    "Service": 8,
    "Secret": 20,
}
# Keeps the search for typos linear.
_MOST_CANDIDATES = 300
_HASH_SUFFIX = re.compile(r"-[24-9b-dfghkmt]{10}")
SYSTEM_NAMESPACES = ("kube-", "openshift", "cattle-", "gke-")


class Verdict(NamedTuple):
    is_mistake: bool
    near_miss: str = ""
    """The help that names the object that was probably meant."""


class Evidence:
    def __init__(self, cluster: Cluster, config: ClusterConfig, references: Sequence[Reference]) -> None:
        self.cluster = cluster
        self.is_complete = config.complete
        self.has_failure = any(unit.entry.failed for unit in cluster.units)
        """Whether what seems to be missing may only be the consequence of an error."""
        self.inventory = Inventory(cluster, config.existing)
        self.producers = Producers(cluster)
        self._used = {each.target for each in references}
        self._users: dict[Key, set[Resource]] = {}
        for each in references:
            if not each.is_optional and "healthChecks" not in each.field:
                self._users.setdefault(each.target, set()).add(each.owner)
        self._verdicts: dict[Key, Verdict | None] = {}

    def verdict(self, key: Key) -> Verdict | None:
        """Return what speaks for a mistake, or None if the object exists or probably does."""
        if key not in self._verdicts:
            self._verdicts[key] = self._verdict(key)
        return self._verdicts[key]

    def is_in_sight(self, namespace: str, but: Collection[Resource] = ()) -> bool:
        """Return whether the items are all the workloads that a namespace has."""
        is_system = namespace.startswith(SYSTEM_NAMESPACES) or namespace in ("flux-system", "argocd")
        return self.is_complete and not (
            self.has_failure or is_system or self.producers.reach(namespace, but)
        )

    def is_exception(self, kind: str, present: int, missing: int) -> bool:
        ratio = _PRESENT_FOR_EACH_MISSING.get(kind)
        return self.is_complete and not self.has_failure and bool(ratio and present >= ratio * missing)

    def _verdict(self, key: Key) -> Verdict | None:
        if self.inventory.has(key) or not _is_literal(key):
            return None
        if help := self._misspelling(key):
            return Verdict(True, help)
        if not self.is_complete or self._may_be_made(key):
            return None
        if help := self._other_object(key):
            return Verdict(True, help)
        if key.namespace.startswith(SYSTEM_NAMESPACES) and key.kind not in _DECLARED:
            return Verdict(False)
        missing = self._counts[key.kind, True] + (key not in self._users)
        return Verdict(
            self._would_be_seen(key) or self.is_exception(key.kind, self._counts[key.kind, False], missing)
        )

    @cached_property
    def _counts(self) -> Counter[tuple[str, bool]]:
        """How many of the referenced objects of each kind are accounted for, and how many are missing."""
        keys = filter(_is_literal, self._users)
        return Counter((key.kind, not (self.inventory.has(key) or self._may_be_made(key))) for key in keys)

    def _may_be_made(self, key: Key) -> bool:
        """Return whether something that is out of sight has to do with this very object."""
        users = self._users.get(key, ())
        if key.kind in _DECLARED:
            is_spelt_out = (
                all(word in each.text for word in ("apiVersion", key.kind, key.name))
                for each in self.producers.charts
                if each.resource not in users
            )
            return any(each.is_unit for each in self.producers.named_like(key, users)) or any(is_spelt_out)
        return any(self.producers.named_like(key, users)) or self.producers.mention(key, users)

    def _would_be_seen(self, key: Key) -> bool:
        if self.has_failure or key.kind in _OUTSIDE_GIT or key.kind.endswith("Class"):
            return False
        users = self._users.get(key, ())
        if key.kind not in _DECLARED:
            return self.is_in_sight(key.namespace, users)
        may_be_in_a_chart = key.kind not in _FLUX_KINDS and key.kind not in self.inventory.kinds
        if may_be_in_a_chart and self.producers.charts:
            return False
        return not self.producers.units

    def _misspelling(self, key: Key) -> str:
        """Return help if an object in the namespace differs only by a typo, a name hash or its kind."""
        names = self.inventory.names_beside(key)[:_MOST_CANDIDATES]
        if (meant := typo_of(key.name, names)) and self._is_spare(key._replace(name=meant)):
            return Suggestion(key.name, meant)
        hashed = (each for each in names if each[:-11] == key.name and _HASH_SUFFIX.fullmatch(each[-11:]))
        if key.kind in ("ConfigMap", "Secret") and (meant := next(hashed, None)):
            return f'its generator names it "{meant}"; set disableNameSuffixHash, or add a nameReference'
        for kind in _ALIKE.get(key.kind, ()) if self.is_complete or key.kind in _SOURCES else ():
            for other in (Key(kind, key.namespace, key.name), Key(kind, "", key.name)):
                if self.inventory.sources_of(other) and self._is_spare(other) and not self._may_be_made(key):
                    article = "an" if kind[0] in "AEIO" else "a"
                    help = f"there is {article} {kind} of that name; did you mean that kind?"
                    return Suggestion(key.kind, kind, help)
        return ""

    def _other_object(self, key: Key) -> str:
        """Return help if the object is in another namespace, or has a name that begins or ends alike."""
        others = [key._replace(namespace=each) for each in self.inventory.namespaces_of(key)]
        if other := next(filter(self._is_spare, others), None):
            return f'there is one in the namespace "{other.namespace}"'
        if key.kind in _NAMED_AFTER_RELEASE:
            if release := next(
                (each for each in self.producers.charts if each.resource.name == key.name), None
            ):
                return f'the {release.resource.kind} of that name installs into "{release.namespace}"'
            releases = (each.resource.name for each in self.producers.in_namespace(key.namespace))
            if meant := typo_of(key.name, releases):
                return Suggestion(key.name, meant)
        is_declared = key.kind in _DECLARED
        for name in self.inventory.names_beside(key)[:_MOST_CANDIDATES]:
            short, long = sorted((name, key.name), key=len)
            is_alike = long.startswith(f"{short}-") or long.endswith(f"-{short}")
            if is_alike and (
                is_declared or (key.kind not in _OUTSIDE_GIT and self._is_spare(key._replace(name=name)))
            ):
                return Suggestion(key.name, name)
        return ""

    def _is_spare(self, key: Key) -> bool:
        """Return whether an object can be the one that was meant: many share its kind, or nothing uses it."""
        if key.kind in _DECLARED or key.kind.endswith("Class") or key.kind in _NAMED_AFTER_RELEASE:
            return True
        is_used = key in self._used or self.producers.mention(key)
        return bool(self.inventory.sources_of(key)) and not is_used


def _is_literal(key: Key) -> bool:
    return {"$", "{", "*", "<"}.isdisjoint(key.name + key.namespace + key.kind)
