"""Find the object that a reference probably means, where the one that it names is missing.

Each method returns the help that names that object, or nothing.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from krm.sdk import Resource
from krm.sdk.cluster import (
    MOST_UNITS_WITH_A_MISTAKE,
    Cluster,
    Key,
    Path,
    Reference,
    Suggestion,
    made_secrets,
    texts_with,
)

from .inventory import Inventory
from .kinds import DECLARED, NAMED_AFTER_RELEASE, SOURCES
from .name_index import NameIndex
from .producers import ANYWHERE, Producers, as_producer, words_of

_ALIKE_KINDS = (
    SOURCES,
    ("ConfigMap", "Secret"),
    ("SecretStore", "ClusterSecretStore"),
    ("Issuer", "ClusterIssuer"),
    ("Role", "ClusterRole"),
    ("Deployment", "StatefulSet", "DaemonSet", "Rollout"),
)
_ALIKE = {kind: kinds for kinds in _ALIKE_KINDS for kind in kinds}
# An object of these kinds is written for the workload beside it.
_PRIVATE_KINDS = ("Secret", "PersistentVolumeClaim")
_ACCOUNT_TOKEN = "kubernetes.io/service-account-token"
_HASH_SUFFIX = re.compile(r"-[24-9b-dfghkmt]{10}")
_KIND = re.compile(r"-(?:service|svc|deployment|deploy)$")
_VARIABLE = re.compile(r"\$\{[^{}]*\}")
_REFERRING_KEY = re.compile(
    r"(?i)secret|claim|pvc|config|volume|persist|auth|cred|env|cert|tls|key|account|role|ref"
)
_MOST_OBJECTS_OF_AN_APPLICATION = 30
_Mentions = dict[str, list[tuple[Resource, Path]]]


class NearMisses:
    def __init__(
        self, cluster: Cluster, inventory: Inventory, producers: Producers, references: Sequence[Reference]
    ) -> None:
        self._cluster, self._inventory, self._producers = cluster, inventory, producers
        self._used = Counter(each.target for each in references)
        self._mentioned: dict[str, _Mentions] = {}
        self._release_names: dict[str, NameIndex] = {}

    def misspelling(self, key: Key) -> str:
        names = self._inventory.index_beside(key)
        if (meant := names.typo(key.name)) and self._is_spare(key._replace(name=meant)):
            return Suggestion(key.name, meant)
        is_rare = self._used[key] <= 1 and key[:2] in self._common_names
        if is_rare and (meant := self._common_names[key[:2]].typo(key.name)):
            return Suggestion(key.name, meant)
        longer = names.with_other_words(key.name) if key.kind in ("ConfigMap", "Secret") else ()
        if meant := next((each for each in longer if _HASH_SUFFIX.fullmatch(each, len(key.name))), None):
            return f'its generator names it "{meant}"; set disableNameSuffixHash, or add a nameReference'
        return ""

    def misspelling_beside_variables(self, key: Key) -> str:
        """Look for a name with the same variables, whose values only the cluster has."""
        variables = _VARIABLE.findall(key.name)
        meant = self._inventory.index_beside(key).typo(key.name) if variables else None
        is_alike = meant and _VARIABLE.findall(meant) == variables
        return self.misspelling(key) if is_alike else ""

    def other_ending(self, key: Key, users: Collection[Resource]) -> str:
        """Look for a Secret with or without `-secret`. A chart may make the one that has its very name."""
        meant = key.name.removesuffix("-secret") if key.name.endswith("-secret") else f"{key.name}-secret"
        if key.kind != "Secret" or not self._is_spare(key._replace(name=meant)):
            return ""
        is_made = any(each.resource.name == key.name for each in self._producers.named_like(key, users))
        return "" if is_made else Suggestion(key.name, meant)

    def other_kind(self, key: Key) -> str:
        for kind in _ALIKE.get(key.kind, ()):
            for other in (Key(kind, key.namespace, key.name), Key(kind, "", key.name)):
                if self._inventory.sources_of(other) and self._is_spare(other):
                    article = "an" if kind[0] in "AEIO" else "a"
                    help = f"there is {article} {kind} of that name; did you mean that kind?"
                    return Suggestion(key.kind, kind, help)
        return ""

    def other_namespace(self, key: Key, users: Iterable[Resource]) -> str:
        units = set(map(self._cluster.owners.get, users))
        for other in (key._replace(namespace=each) for each in self._inventory.namespaces_of(key)):
            # A chart may use a Secret by a default name, so one beside another unit's chart is not spare.
            is_own = not units.isdisjoint(map(self._cluster.owners.get, self._inventory.sources_of(other)))
            if self._is_spare(other) and (
                key.kind != "Secret" or is_own or not self._producers.reach(other.namespace)
            ):
                return f'there is one in the namespace "{other.namespace}"'
        release = self._releases.get(key.name) if key.kind in NAMED_AFTER_RELEASE else None
        is_elsewhere = release not in (None, key.namespace)
        return f'the release of that name installs into "{release}"' if is_elsewhere else ""

    def other_affix(self, key: Key) -> str:
        """Look for a name with a word more or less at one end, or for a release whose name is misspelt."""
        if key.kind in NAMED_AFTER_RELEASE:
            if key.namespace not in self._release_names:
                releases = self._producers.in_namespace(key.namespace)
                self._release_names[key.namespace] = NameIndex(each.resource.name for each in releases)
            meant = self._release_names[key.namespace].typo(key.name)
            return Suggestion(key.name, meant) if meant else ""
        if key.kind not in DECLARED and key.kind not in (*_PRIVATE_KINDS, "ConfigMap"):
            return ""
        for name in self._inventory.index_beside(key).with_other_words(key.name):
            if self._is_spare(key._replace(name=name)):
                return Suggestion(key.name, name)
        return ""

    def unused_in_its_unit(self, key: Key, users: Iterable[Resource]) -> str:
        """Look for a Secret or claim that nothing uses, in the unit of one application and named after it."""
        for user in users if key.kind in _PRIVATE_KINDS else ():
            unit = self._cluster.owners.get(user)
            if not unit or not unit.kind or len(unit.resources) > _MOST_OBJECTS_OF_AN_APPLICATION:
                continue
            written = (Key.of(each) for each in unit.resources if each.kind == key.kind)
            made = made_secrets(each for each in unit.resources if each.kind != "Certificate")
            words = {*words_of(user.name), *words_of(key.name)[:1]}
            for other in (*written, *made):
                if (
                    other[:2] == key[:2]
                    and words.intersection(words_of(other.name))
                    and self._is_spare(other)
                ):
                    return Suggestion(
                        key.name, other.name, f'did you mean "{other.name}", which nothing uses?'
                    )
        return ""

    def beside_its_user(self, key: Key, users: Iterable[Resource]) -> str:
        """Look in the user's unit for an object that nothing names: a namesake, but for a kind at its end."""
        for unit in filter(None, dict.fromkeys(map(self._cluster.owners.get, users))):
            is_small = len(unit.resources) <= _MOST_OBJECTS_OF_AN_APPLICATION
            others = [Key.of(each) for each in unit.resources if each.kind == key.kind] if is_small else []
            for other in (each for each in others if each not in self._used):
                # Above a plain kustomization, an overlay may yet put both into one namespace.
                if other.name == key.name and unit.kind and other.namespace:
                    return f'there is one in the namespace "{other.namespace}"'
                is_alike = other[:2] == key[:2] and _KIND.sub("", other.name) == _KIND.sub("", key.name)
                if is_alike and key.kind in NAMED_AFTER_RELEASE and not unit.entry.out_of_sight:
                    return Suggestion(key.name, other.name)
        return ""

    def _is_spare(self, key: Key) -> bool:
        """Return whether an object can be the one that was meant: many share its kind, or nothing uses it."""
        if key.kind in DECLARED or key.kind.endswith("Class") or key.kind in NAMED_AFTER_RELEASE:
            return True
        sources = self._inventory.sources_of(key)
        if not sources or key in self._used or sources[0].body.get("type") == _ACCOUNT_TOKEN:
            return False
        places = {key.namespace, ANYWHERE} if key.namespace else self._custom_objects
        mentions = (each for place in places for each in self._mentions(place).get(key.name, ()))
        return all(each in sources or not _REFERRING_KEY.search(repr(path)) for each, path in mentions)

    def _mentions(self, namespace: str) -> _Mentions:
        """Return the objects that have each text in their spec, with its path."""
        if namespace not in self._mentioned:
            found = self._mentioned[namespace] = {}
            for resource in self._custom_objects.get(namespace, ()):
                for path, text in texts_with("", [resource.body.get("spec")]):
                    found.setdefault(text, []).append((resource, path))
        return self._mentioned[namespace]

    @cached_property
    def _common_names(self) -> dict[tuple[str, str], NameIndex]:
        """The classes that so many objects name that they exist, although git may lack them."""
        names: dict[tuple[str, str], list[str]] = {}
        for key, count in self._used.items():
            if count > MOST_UNITS_WITH_A_MISTAKE and key.kind.endswith("Class"):
                names.setdefault(key[:2], []).append(key.name)
        return {place: NameIndex(each) for place, each in names.items()}

    @cached_property
    def _custom_objects(self) -> dict[str, list[Resource]]:
        """The objects that may have references beside those of the table, by the namespace they act in."""
        found: dict[str, list[Resource]] = {}
        for resource in self._cluster.resources:
            if "." in resource.group and not resource.group.endswith(".k8s.io"):
                found.setdefault(as_producer(resource).namespace, []).append(resource)
        return found

    @cached_property
    def _releases(self) -> dict[str, str]:
        """The namespace into which each chart that is out of sight installs, by the name of its release."""
        return {each.resource.name: each.namespace for each in self._producers.charts}
