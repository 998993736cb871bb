"""The JSON Schema of a `Model`, with the docstrings of its fields as descriptions."""

import ast
import inspect
import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin

from krm.kyaml.model.nodes import Map
from krm.kyaml.model.source import Source
from krm.kyaml.model.typed import Model, Text, fields_of

_SCALARS: dict[Any, Map] = {
    str: {"type": "string"},
    Text: {"type": "string"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    Source: {"type": "string", "format": "byte"},
    Any: {"x-kubernetes-preserve-unknown-fields": True},
}


def schema_of(hint: Any) -> Map:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return schema_of(arguments[0])
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is Sequence:
        return {"type": "array", "items": schema_of(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": schema_of(arguments[1])}
    return dict(_SCALARS[hint]) if hint in _SCALARS else _model_schema(hint)


def _model_schema(model: type[Model]) -> Map:
    docs = field_docs(model)
    properties = {
        field.key: schema_of(field.type) | _description(docs.get(field.attribute))
        for field in fields_of(model)
    }
    schema = {"type": "object", **_description(model.__doc__), "properties": properties}
    if required := [field.key for field in fields_of(model) if field.required]:
        schema["required"] = required
    return schema | {"additionalProperties": False}


def _description(doc: str | None) -> Map:
    return {"description": " ".join(doc.split())} if doc else {}


def field_docs(model: type[Model]) -> dict[str, str]:
    """Python drops the string under a field, so it is read from the source."""
    docs = {}
    for base in reversed(model.__mro__[: model.__mro__.index(Model)]):
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(base))).body[0]
        for statement, following in pairwise(definition.body):
            if isinstance(statement, ast.AnnAssign) and isinstance(following, ast.Expr):
                docs[ast.unparse(statement.target)] = ast.literal_eval(following.value)
    return docs
