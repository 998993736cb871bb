"""The schemas of custom kinds: from CRDs, from OpenAPI documents, and those of Flux and Argo CD."""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from krm.apiserver.kubernetes.releases import read_table
from krm.apiserver.shapes import Definitions, Shape
from krm.kyaml.nodes import Map, dig, maps_at, to_json_data
from krm.model.schema.crd import Crd
from krm.model.schema.openapi import OpenApi


class CustomKind(NamedTuple):
    """One version of a custom kind."""

    shape: Shape
    namespaced: bool
    ignores_status: bool = True
    deprecation: str | None = None
    """Set if the version is deprecated: the CRD's own words, which may be none."""
    project: str = ""
    """Set if the schema ships with krm, and so may be older or newer than the cluster's."""


def served_versions(crd: Crd) -> dict[str, Map]:
    return {str(each.get("name")): each for each in maps_at(crd.spec, "versions") if each.get("served")}


def kind_from_crd(crd: Crd, version: str, builtin: Definitions) -> CustomKind | None:
    """Return a served version of a CRD, or None if it has no schema."""
    entry = served_versions(crd)[version]
    if type(schema := dig(entry, "schema", "openAPIV3Schema")) is not dict:
        return None
    shape = Shape(to_json_data(schema), Definitions({}, builtin), is_root=True)
    return _custom_kind(entry, shape, namespaced=not crd.cluster_scoped)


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
    """Return what is known of Flux's and Argo CD's kinds, by `group/version/Kind`."""
    return read_table("project-kinds")


@cache
def shipped_kind(name: str, builtin: Definitions) -> CustomKind:
    entry = shipped_kinds()[name]
    schemas = read_table(f"{entry['file']}-definitions")
    shape = Shape(schemas[name], Definitions(schemas, builtin), is_root=True)
    return _custom_kind(entry, shape, namespaced=entry["namespaced"])._replace(project=entry["project"])
