"""Read, write and delete one field of a resource by its path, for the authors of functions.

spec.template.spec.containers[name=app].args[0]
metadata.labels[app.kubernetes.io/name]
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from krm.base.errors import InputError, ProgrammingError
from krm.base.source import FieldPath, Path, format_path
from krm.kyaml.scalars import is_null, string_over, text_of
from krm.model.resources.field_errors import Document, wrong_type
from krm.model.typed.python_values import to_document, to_plain_data

_PART = r"\[([^\[\]]+)\]|((?:\\\.|[^.\[\]])+)"
_KEY = r"(?:\\\.|\\(?!\.)|[^.\[\]\\])+"
_PATH = rf"(?:\[[^\[\]]+\]|{_KEY})(?:\.?\[[^\[\]]+\]|\.{_KEY})*"


class _Element(NamedTuple):
    """The element of a list whose `field` is `text`."""

    field: str
    text: str


_Part = str | int | _Element


def get_field(resource: Document, path: FieldPath, default: Any) -> Any:
    parts = _parts_of(path)
    keys, nodes = _follow(resource, parts)
    return default if len(keys) < len(parts) or is_null(nodes[-1]) else to_plain_data(nodes[-1])


def set_field(resource: Document, path: FieldPath, value: Any) -> None:
    parts = _parts_of(path)
    keys, nodes = _follow(resource, parts)
    new = to_document(value, path=tuple(part for part in parts if not isinstance(part, _Element)))
    if len(keys) == len(parts):
        nodes[-2][keys[-1]] = string_over(nodes[-1], new) if type(new) is str else new
    elif is_null(nodes[-1]):
        nodes[-2][keys[-1]] = _created(resource, path, parts[len(keys) :], new)
    else:
        node, missing = nodes[-1], parts[len(keys) :]
        created = _created(resource, path, missing, new, len(node) if type(node) is list else None)
        if type(node) is not type(created):
            expected = "a list" if type(created) is list else "a map"
            raise wrong_type(resource, keys, node, expected)
        if type(node) is list:
            node.extend(created)
        else:
            node.update(created)


def delete_field(resource: Document, path: FieldPath) -> bool:
    parts = _parts_of(path)
    keys, nodes = _follow(resource, parts)
    if len(keys) < len(parts):
        return False
    del nodes[-2][keys[-1]]
    return True


def resolve_path(resource: Document | None, path: FieldPath) -> Path:
    """Return the path as keys and indexes, with `[name=app]` replaced by that element's index."""
    parts = _parts_of(path)
    keys = _follow(resource, parts)[0] if resource else []
    for part in parts[len(keys) :]:
        if isinstance(part, _Element):
            break
        keys.append(part)
    return tuple(keys)


def _parts_of(path: FieldPath) -> Sequence[_Part]:
    if isinstance(path, str):
        return _parsed(path)
    if not isinstance(path, (tuple, list)) or not path or not all(isinstance(p, (str, int)) for p in path):
        raise ProgrammingError("a field path must be a string, or a tuple of keys and indexes")
    return path


@lru_cache(maxsize=1024)
def _parsed(path: str) -> tuple[_Part, ...]:
    if not re.fullmatch(_PATH, path):
        raise ProgrammingError(f'"{path}" is not a field path', "write it like spec.containers[name=app].env")
    parts: list[_Part] = []
    for bracketed, name in re.findall(_PART, path):
        if "*" in (bracketed, name):
            raise ProgrammingError(f'"{path}" names many fields', "use FieldSpec(path=...).fields(resource)")
        if "=" in bracketed:
            parts.append(_Element(*bracketed.split("=", 1)))
        elif re.fullmatch("-?[0-9]+", bracketed):
            parts.append(int(bracketed))
        else:
            parts.append(bracketed or name.replace("\\.", "."))
    return tuple(parts)


def _follow(resource: Document, parts: Sequence[_Part]) -> tuple[list[str | int], list[Any]]:
    """Return the keys of the part of the path that exists, and the body with the node under each key."""
    keys: list[str | int] = []
    nodes: list[Any] = [resource.body]
    for part in parts:
        if (key := _key_in(nodes[-1], part)) is None:
            break
        keys.append(key)
        nodes.append(nodes[-1][key])
    return keys, nodes


def _key_in(node: Any, part: _Part) -> str | int | None:
    if isinstance(node, dict):
        return part if isinstance(part, str) and part in node else None
    if not isinstance(node, (list, tuple)):
        return None
    if isinstance(part, _Element):
        texts = (text_of(e[part.field]) if isinstance(e, dict) and part.field in e else None for e in node)
        return next((index for index, text in enumerate(texts) if text == part.text), None)
    index = _as_index(part)
    return index % len(node) if index is not None and -len(node) <= index < len(node) else None


def _as_index(part: _Part) -> int | None:
    """Return the index that a part stands for in a list, where `args.0` means `args[0]`, or None."""
    if isinstance(part, str):
        return int(part) if part.isascii() and part.isdigit() else None
    return part if isinstance(part, int) else None


def _created(
    resource: Document, path: FieldPath, parts: Sequence[_Part], value: Any, length: int | None = None
) -> Any:
    """Return the maps and lists that put `value` at `parts`. `length` is that of a list to be extended."""
    if not parts:
        return value
    part, inner = parts[0], _created(resource, path, parts[1:], value)
    if isinstance(part, _Element):
        return [{part.field: part.text} | inner if type(inner) is dict else inner]
    if isinstance(part, str) and (length is None or _as_index(part) is None):
        return {part: inner}
    if _as_index(part) != (length or 0):
        shown = path if isinstance(path, str) else format_path(tuple(path))
        message = f"cannot set {shown} of {resource}: the list has no element {part}"
        raise InputError("field-path", message, resource.at)
    return [inner]
