"""Refuse an `openapi:` document that `krm` can use, but over which kustomize crashes."""

import json
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import Map, dig, maps_at, require_string_keys, to_yaml11_data
from krm.kyaml.scalars import describe_type
from krm.model.schema.openapi import TYPE_TAG

_FIELD_TYPES: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("description", "format", "title", "pattern", "$ref"), (str,)),
    "type": (str, list),
    "required": (list,),
    "enum": (list,),
    "properties": (dict,),
}


def require_readable_by_kustomize(source: Source, document: Map, at: Place) -> None:
    if source.data.startswith(b"{"):
        try:
            json.loads(source.data)
        except ValueError as error:
            mark = getattr(error, "lineno", 1), getattr(error, "colno", 1)
            message = 'a document that starts with "{" must be strict JSON'
            raise InputError("openapi-invalid", message, Place(source, mark=mark)) from None
        require_string_keys(document)
    definitions = to_yaml11_data(document.get("definitions"))
    if type(definitions) is not dict:
        return
    for name, schema in definitions.items():
        _require_schema(schema, at.child("definitions", name))
        for tag in maps_at(schema, TYPE_TAG):
            if not (isinstance(tag.get("version"), str) and isinstance(tag.get("kind"), str)):
                message = "a type needs a version and a kind, as strings"
                raise InputError("openapi-invalid", message, at.child("definitions", name, TYPE_TAG))


def _require_schema(schema: Any, at: Place) -> None:
    if schema is None:
        return
    if type(schema) is not dict:
        raise InputError("openapi-invalid", f"a schema must be a map, not {describe_type(schema)}", at)
    for field, types in _FIELD_TYPES.items():
        if (value := schema.get(field)) is not None and type(value) not in types:
            message = f'"{field}" must be {describe_type(types[0]())}, not {describe_type(value)}'
            raise InputError("openapi-invalid", message, at.child(field))
    for name, child in (dig(schema, "properties") or {}).items():
        _require_schema(child, at.child("properties", name))
    for field in ("items", "additionalProperties"):
        if type(schema.get(field)) is dict:
            _require_schema(schema[field], at.child(field))
