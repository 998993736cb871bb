"""Refuse a number or boolean in those fields of a config where kustomize does not take one for its text.

Its YAML library turns them into strings, except in the fields that a Go struct has from an embedded one.
"""

from collections.abc import Collection
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, keys_in
from krm.kyaml.nodes import leaves
from krm.kyaml.scalars import describe_type, is_null, value_of

_SELECTORS = ("target", "select", "reject", "source", "selector", "fieldspecs")
_IDENTITY = ("group", "version", "kind", "name", "namespace")


def require_quoted(config: Any, at: Place, fields: Collection[str] = ()) -> None:
    """Raise InputError for such a value in a selector, or in one of these fields, given in lower case."""
    for path, value in leaves(config):
        if isinstance(value_of(value), str) or is_null(value):
            continue
        *_, parent, written = "", "", *keys_in(path)
        parent, name = parent.lower(), written.lower()
        if (parent in _SELECTORS and name in _IDENTITY) or (
            path[:1] != ("metadata",) and (name in fields or parent in fields)
        ):
            message = f'"{written}" must be a string, not {describe_type(value)}'
            raise InputError("field-type", message, at.child(*path), "put the value in quotes")
