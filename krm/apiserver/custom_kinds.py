"""The schemas of custom kinds: from CRDs, OpenAPI documents and catalogs, and those of Flux and Argo CD."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from krm.apiserver.keywords import typed
from krm.apiserver.kubernetes.releases import read_table
from krm.apiserver.problems import Problem
from krm.apiserver.shapes import Definitions, Shape
from krm.base.errors import InputError
from krm.base.hashing import fingerprint
from krm.kyaml.nodes import Map, dig, to_json_data
from krm.model.schema.crd import Crd
from krm.model.schema.openapi import OpenApi

if TYPE_CHECKING:
    from krm.apiserver.catalogs.entries import CatalogEntry


class CustomKind(NamedTuple):
    """One version of a custom kind."""

    shape: Shape
    namespaced: bool
    ignores_status: bool = True
    deprecation: str | None = None
    """Set if the version is deprecated: the CRD's own words, which may be none."""
    project: str = ""
    """Set if the schema ships with krm, and so may be older or newer than the cluster's."""
    assumption: str = ""
    """Set if the schema is a catalog's, which may be of another version than the cluster's."""
    about_api: tuple[Problem, ...] = ()
    """What is to be said of every object of this version."""


def kind_from_crd(crd: Crd, version: str, builtin: Definitions) -> CustomKind | None:
    """Return a version of a CRD, or None unless it is served with a schema."""
    if (version, builtin) not in crd.compiled:
        served = _ServedVersion(crd.served_versions.get(version, {}))
        crd.compiled[version, builtin] = _compiled(served, not crd.cluster_scoped, builtin)
    kind: CustomKind | None = crd.compiled[version, builtin]
    return kind


class _ServedVersion(str):
    """An entry of a CRD's `versions`, as a key that is equal for the copies in several clusters."""

    entry: Map

    def __new__(cls, entry: Map) -> "_ServedVersion":
        key = super().__new__(cls, fingerprint(entry))
        key.entry = entry
        return key


@lru_cache(maxsize=512)
def _compiled(served: _ServedVersion, namespaced: bool, builtin: Definitions) -> CustomKind | None:
    if type(schema := dig(served.entry, "schema", "openAPIV3Schema")) is not dict:
        return None
    try:
        shape = Shape(to_json_data(schema), Definitions({}, builtin), is_root=True)
    except InputError:  # a repeated key, which is reported for the CRD itself
        return None
    return _custom_kind(served.entry, shape, namespaced=namespaced)


@lru_cache(maxsize=1024)
def kind_from_catalog(entry: "CatalogEntry", builtin: Definitions) -> CustomKind:
    named = typed(entry.schema, "definitions", dict) or typed(entry.schema, "$defs", dict) or {}
    shape = Shape(entry.schema, Definitions(named, builtin), is_root=True)
    # A catalog does not say whether a kind has the status subresource, which nearly all have.
    facts = entry.crd or {"subresources": {"status": {}}}
    kind = _custom_kind(facts, shape, namespaced=not entry.is_cluster_scoped)
    return kind._replace(assumption=f"according to {entry.origin}")


def _custom_kind(entry: Map, shape: Shape, *, namespaced: bool) -> CustomKind:
    deprecation = str(entry.get("deprecationWarning") or "") if entry.get("deprecated") is True else None
    return CustomKind(shape, namespaced, dig(entry, "subresources", "status") is not None, deprecation)


def kind_from_documents(
    documents: Iterable[OpenApi], tag: tuple[str, str, str], builtin: Definitions
) -> CustomKind | None:
    for document in documents:
        schema = document.schema_of(tag)
        if schema is not None and _describes_whole_object(schema):
            definitions = Definitions(_JsonView(document.definitions), builtin)
            shape = Shape(to_json_data(schema), definitions, is_root=True)
            return CustomKind(shape, namespaced=not document.scopes.get(tag, False))
    return None


def _describes_whole_object(schema: Map) -> bool:
    """Return whether a cluster could have served this. One written for merge keys lists only a few fields."""
    return all(dig(schema, "properties", name) is not None for name in ("apiVersion", "kind", "metadata"))


class _JsonView(dict[str, Any]):
    """Definitions as they were read from YAML, turned into JSON's data only when one is asked for."""

    def get(self, name: str, default: Any = None) -> Any:
        return to_json_data(super().get(name, default))


@cache
def shipped_kinds() -> dict[str, Map]:
    """Return the scope, project and schema file of Flux's and Argo CD's kinds, by `group/version/Kind`."""
    return read_table("project-kinds")


@cache
def shipped_kind(name: str, builtin: Definitions) -> CustomKind:
    entry = shipped_kinds()[name]
    schemas = read_table(f"{entry['file']}-definitions")
    shape = Shape(schemas[name], Definitions(schemas, builtin), is_root=True)
    return _custom_kind(entry, shape, namespaced=entry["namespaced"])._replace(project=entry["project"])
