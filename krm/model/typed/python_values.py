"""Translate between documents and the ordinary Python values that a function's author works with."""

import math
from collections.abc import Mapping, Sequence
from enum import Enum
from typing import Any

from krm.base import limits
from krm.base.errors import ProgrammingError
from krm.base.source import Path, format_path
from krm.kyaml.nodes import to_json_data
from krm.kyaml.scalars import (
    Ambiguous,
    BadKey,
    Folded,
    Quoted,
    QuotedByPatch,
    Verbatim,
    parse_plain,
    text_of,
)
from krm.model.typed.model import Model, encode

_SCALARS = frozenset((str, int, bool, type(None), Quoted, QuotedByPatch, Folded, Ambiguous, Verbatim))
# The objects of these modules print as the scalar that they stand for.
_TEXT_MODULES = ("datetime", "decimal", "ipaddress", "pathlib", "uuid")
# Containers by their `id`. Holding them keeps the ids from being used again.
Containers = dict[int, Any]


class _WrittenNumber:
    """A real number that remembers its spelling, so that an untouched `1.20` or `0644` is written back so."""

    written: Verbatim

    def __repr__(self) -> str:
        return self.written.text

    def __getattr__(self, name: str) -> Any:
        if name not in Verbatim.__slots__:
            raise AttributeError(name)
        return getattr(self.written, name)


class _WrittenFloat(_WrittenNumber, float):
    pass


class _WrittenInt(_WrittenNumber, int):
    pass


def expose_numbers(node: Any, seen: Containers) -> Any:
    """Return the node with each number made a real `int` or `float`. Maps and lists are edited in place."""
    if type(node) is Verbatim and node.tag in ("int", "float") and not node.fault:
        number = _WrittenFloat(node.value) if node.tag == "float" else _WrittenInt(node.value)
        number.written = node
        return number
    if type(node) in (dict, list):
        seen[id(node)] = node
        for key, value in node.items() if type(node) is dict else enumerate(node):
            if type(value) is not str:
                node[key] = expose_numbers(value, seen)
    return node


def to_document(value: Any, reusable: Containers | None = None, path: Path = ()) -> Any:
    """Return a Python value as a document, or raise ProgrammingError if YAML cannot hold it.

    Maps and lists are copied, so that an edit to one place shows in no other. Each of `reusable` is
    instead edited in place, the first time that it is met.
    """
    if type(value) in _SCALARS:
        return value
    if not isinstance(value, (Mapping, Sequence, Model)) or isinstance(value, (str, bytes, bytearray)):
        return _scalar(value, path)
    if len(path) >= limits.NESTING_DEPTH:
        raise ProgrammingError(f"{format_path(path[:3])} contains itself, or is nested too deeply")
    is_reused = reusable is not None and reusable.pop(id(value), None) is not None
    if isinstance(value, Sequence):
        elements = [to_document(each, reusable, (*path, index)) for index, each in enumerate(value)]
        if is_reused and type(value) is list:
            value[:] = elements
            return value
        return elements
    pairs = {}
    for key, each in (encode(value) if isinstance(value, Model) else value).items():
        name = key if type(key) in (str, Ambiguous, BadKey) else str(text_of(_scalar(key, path)))
        pairs[name] = each if type(each) is str else to_document(each, reusable, (*path, text_of(name)))
    if is_reused and type(value) is dict:
        value.clear()
        value.update(pairs)
        return value
    return pairs


def _scalar(value: Any, path: Path) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, _WrittenNumber):
        return value.written
    if isinstance(value, Enum):
        return _scalar(value.value, path)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    if type(value).__module__.partition(".")[0] in _TEXT_MODULES:
        return parse_plain(str(value))
    what = str(value) if isinstance(value, float) else f"a value of the type {type(value).__name__}"
    message = f"{format_path(path) or 'the body'} holds {what}, which YAML cannot hold"
    raise ProgrammingError(message, "use dicts, lists, strings, finite numbers, booleans and None")


def to_plain_data(value: Any) -> Any:
    """Return a copy that is made of JSON's types alone, with the values that a build would print."""
    return to_json_data(to_document(value))
