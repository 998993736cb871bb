"""The text that `--help` shows for a function."""

import inspect
import textwrap
from collections.abc import Iterator
from typing import Any

from krm.kyaml.nodes import go_json
from krm.model.typed.decoding import require_supported
from krm.model.typed.hints import shape_of, written_as
from krm.model.typed.json_schema import field_docs
from krm.model.typed.model import Model, encode, fields_of
from krm.sdk.declaration.config import Config
from krm.sdk.declaration.function import Function

_TYPE_NAMES: dict[Any, str] = {bool: "boolean", int: "integer", float: "number", Any: "any"}
_WIDTH = 100


def format_usage(function: Function) -> str:
    """Return the docstring of the function's body, and the fields of each of its kinds."""
    paragraphs = [inspect.getdoc(function.body) or ""]
    for name, kind in function.kinds.items():
        require_supported(kind)
        lines = list(_field_lines(kind, "  ", ()))
        paragraphs.append("\n".join([f"fields of kind {name}:", *(lines or ["  none"])]))
    return "\n\n".join(filter(None, paragraphs))


def _field_lines(model: type[Model], indent: str, outer: tuple[type[Model], ...]) -> Iterator[str]:
    docs = field_docs(model)
    common = {field.attribute for field in fields_of(Config)} if issubclass(model, Config) else ()
    for field in fields_of(model):
        if field.attribute in common:
            continue
        notes = [_type_name(field.type)]
        if field.required:
            notes.append("required")
        elif (default := encode(getattr(model, field.attribute))) not in (None, "", [], {}):
            notes.append(f"default {go_json(default)}")
        yield f"{indent}{field.key} ({', '.join(notes)})"
        doc = " ".join(docs.get(field.attribute, "").split())
        yield from textwrap.wrap(
            doc, _WIDTH, initial_indent=indent + "    ", subsequent_indent=indent + "    "
        )
        for inner in _models_in(field.type):
            if inner not in (*outer, model):
                yield from _field_lines(inner, indent + "  ", (*outer, model))


def _type_name(hint: Any) -> str:
    shape, parts = shape_of(hint)
    if shape == "union":
        return " or ".join(map(_type_name, parts))
    if shape == "choice":
        return " | ".join(go_json(written_as(choice)) for choice in parts)
    if shape in ("list", "map"):
        return f"{shape} of {_type_name(parts[0])}"
    return "object" if _models_in(hint) else _TYPE_NAMES.get(hint, "string")


def _models_in(hint: Any) -> list[type[Model]]:
    shape, parts = shape_of(hint)
    if shape in ("union", "list", "map"):
        return [model for part in parts for model in _models_in(part)]
    return [hint] if isinstance(hint, type) and issubclass(hint, Model) else []
