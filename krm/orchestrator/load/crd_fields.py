"""kustomize's own format under `crds:`: type definitions whose `x-kubernetes-*` marks give field specs."""

from collections.abc import Iterator
from typing import Any

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import Map, map_at
from krm.kyaml.scalars import text_of
from krm.model.resources.fieldspec import FieldSpec
from krm.model.schema.field_tables import FieldTables, NameReference

_TABLE_OF_MARK = {
    "x-kubernetes-annotation": "common_annotations",
    "x-kubernetes-label-selector": "common_labels",
    "x-kubernetes-identity": "name_prefix",
}
_REFERENCE = "x-kubernetes-object-ref-"


def tables_from_definitions(definitions: Any, at: Place) -> FieldTables:
    if type(definitions) is not dict or any(type(value) is not dict for value in definitions.values()):
        raise InputError("crd-missing", "expected CRD manifests, or a map of type names to definitions", at)
    specs: dict[str, list[FieldSpec]] = {table: [] for table in _TABLE_OF_MARK.values()}
    references = []
    for name in definitions:
        if not {"apiVersion", "kind", "metadata"} <= _properties(definitions, name).keys():
            continue
        kind = text_of(name).rpartition(".")[2]
        for count, (path, schema) in enumerate(_walk(definitions, (name,), "")):
            if count > limits.ALIAS_NODES:
                raise InputError("limit-exceeded", f"the definition of {kind} has too many fields", at)
            for mark in _TABLE_OF_MARK.keys() & schema.keys():
                specs[_TABLE_OF_MARK[mark]].append(FieldSpec(kind=kind, path=path))
            version, target = schema.get(f"{_REFERENCE}api-version"), schema.get(f"{_REFERENCE}kind")
            if version is not None and target is not None:
                spec = FieldSpec(kind=kind, path=f"{path}/{schema.get(f'{_REFERENCE}name-key', 'name')}")
                references.append(
                    NameReference(version=text_of(version), kind=text_of(target), field_specs=(spec,))
                )
    return FieldTables().merged(FieldTables(name_reference=references).replace(**specs))


def _walk(definitions: Map, trail: tuple[str, ...], prefix: str) -> Iterator[tuple[str, Map]]:
    for name, schema in _properties(definitions, trail[-1]).items():
        if type(schema) is dict:
            yield f"{prefix}{name}", schema
            reference = text_of(schema.get("$ref", ""))
            if reference not in trail and len(trail) < limits.NESTING_DEPTH:
                yield from _walk(definitions, (*trail, reference), f"{prefix}{name}/")


def _properties(definitions: Map, name: str) -> Map:
    definition = definitions.get(name)
    return map_at(definition, "Schema", "properties") or map_at(definition, "schema", "properties")
