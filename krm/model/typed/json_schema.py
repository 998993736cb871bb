"""The JSON Schema of a `Model`, with the docstrings of its fields as descriptions."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise
from typing import Any

from krm.base.source import Source
from krm.kyaml.nodes import Map
from krm.model.typed.hints import scalar_types, shape_of, written_as
from krm.model.typed.model import Model, Text, fields_of

_SCALARS: dict[Any, Map] = {
    str: {"type": "string"},
    Text: {"type": "string"},
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    Source: {"type": "string", "format": "byte"},
    Any: {"x-kubernetes-preserve-unknown-fields": True},
}


def schema_of(hint: Any, outer: tuple[type[Model], ...] = ()) -> Map:
    """Return the schema of a model or of a field's type. `outer` are the models that contain it."""
    shape, parts = shape_of(hint)
    if shape == "union":
        schemas = [schema_of(part, outer) for part in parts]
        return schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
    if shape == "choice":
        values = [written_as(choice) for choice in parts]
        return ({"type": "string"} if scalar_types(hint) == {str} else {}) | {"enum": values}
    if shape == "list":
        return {"type": "array", "items": schema_of(parts[0], outer)}
    if shape == "map":
        return {"type": "object", "additionalProperties": schema_of(parts[0], outer)}
    if hint in outer:
        return {"type": "object", **_SCALARS[Any]}
    return dict(_SCALARS[hint]) if hint in _SCALARS else _model_schema(hint, outer)


def _model_schema(model: type[Model], outer: tuple[type[Model], ...]) -> Map:
    docs = field_docs(model)
    properties = {
        field.key: schema_of(field.type, (*outer, model)) | _description(docs.get(field.attribute))
        for field in fields_of(model)
    }
    schema = {"type": "object", **_description(model.__doc__), "properties": properties}
    if required := [field.key for field in fields_of(model) if field.required]:
        schema["required"] = required
    return schema | {"additionalProperties": False}


def _description(doc: str | None) -> Map:
    return {"description": " ".join(doc.split())} if doc else {}


def field_docs(model: type[Model]) -> dict[str, str]:
    """Return the docstring under each field. Python drops those, so they are read from the source."""
    bases: Any = reversed(model.__mro__[: model.__mro__.index(Model)])
    return {name: doc for base in bases for name, doc in _own_docs(base).items()}


@cache
def _own_docs(model: Any) -> dict[str, str]:
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(model))).body[0]
    except (OSError, TypeError, SyntaxError):  # not defined in a file
        return {}
    docs = {}
    for statement, following in pairwise(definition.body):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(doc))):
                docs[name] = doc
    return docs
