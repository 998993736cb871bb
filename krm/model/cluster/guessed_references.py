"""Guess the references that the table lacks from the keys of a chart's values and of a custom kind's spec.

Such a field may also name what its owner makes, or hold a password. So `references_of` leaves these out.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from krm.base.source import Path, last_key
from krm.kyaml.nodes import Map, dig
from krm.kyaml.scalars import value_of
from krm.model.cluster.references import Reference, is_cluster_scoped, reference_at
from krm.model.cluster.settings import settings_of
from krm.model.resources.derived import once_if_frozen
from krm.model.resources.resource import Resource

_KINDS = {"secret": "Secret", "configmap": "ConfigMap", "claim": "PersistentVolumeClaim"}
_KEY = re.compile(r"(?i)(secret|configmap|^(?:existing)?(?:volume)?claim)s?(?:[-_]?(?:name|ref))?$")
_DATA_SOURCE = "spec", "dataSourceRef"
_NAME = re.compile(r"[a-z0-9][-a-z0-9.]*")


@once_if_frozen
def guessed_references(resource: Resource) -> list[Reference]:
    """Return the guesses, which are all of namespaced kinds. Some are in the table too."""
    found = (
        reference_at(resource, (*path, key), entry[key], entry, kind)
        for path, entry in settings_of(resource) or _data_sources(resource)
        for key, kind in _naming_keys(path, entry)
        if _NAME.fullmatch(entry[key]) and not _is_made(resource, (*path, key), entry)
    )
    return [each for each in found if each and not is_cluster_scoped(each.target.kind)]


def _data_sources(resource: Resource) -> list[tuple[Path, Map]]:
    """Return what a new claim is filled from. The field cannot change, so it often outlives its target."""
    entry = dig(resource.body, *_DATA_SOURCE) if resource.kind == "PersistentVolumeClaim" else None
    return [(_DATA_SOURCE, entry)] if type(entry) is dict else []


def _naming_keys(path: Path, entry: Map) -> Iterator[tuple[str, str]]:
    for key, value in entry.items():
        if not isinstance(value, str):
            continue
        if key != "name":
            if kind := _kind_in(key):
                yield key, kind
        elif (holder := last_key(path)) == "claims":  # of a container's `resources`, and no volumes
            continue
        elif kind := _kind_in(holder):
            yield key, kind
        elif entry.keys() - {"optional", "namespace"} == {"name", "key"}:
            yield key, "ConfigMap" if "configmap" in repr(path).lower() else "Secret"
        elif "kind" in entry and holder.endswith(("Ref", "Refs", "From")):
            yield key, ""


@lru_cache(maxsize=4096)
def _kind_in(key: object) -> str:
    found = _KEY.search(str(key))
    return next(kind for word, kind in _KINDS.items() if word in found[1].lower()) if found else ""


def _is_made(owner: Resource, field: Path, entry: Map) -> bool:
    """Return whether the chart says that it makes the object, or may have cert-manager make it."""
    is_certificate = "tls" in repr(field).lower()
    return value_of(entry.get("create")) is True or (is_certificate and _asks_for_certificates(owner))


@once_if_frozen
def _asks_for_certificates(resource: Resource) -> bool:
    return bool(re.search("cert-?manager|tls-acme", repr(resource.body), re.IGNORECASE))
