"""For functions that work on text: YAML in strings, the spelling of scalars, and users' patterns."""

from typing import Any

from krm.base.globs import value_files_glob as path_glob
from krm.base.source import Path, Source
from krm.kyaml.nodes import dig, to_json_data
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import Quoted, needs_quotes, text_of, untyped_over
from krm.kyaml.write.writer import format_canonical
from krm.model.resources.patterns import compiled
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.sdk.common.scalar_checks import is_string_field

__all__ = ["Text", "path_glob", "read_yaml", "regular_expression", "text_of", "value_for", "write_yaml"]


def value_for(resource: Resource, path: Path, text: str) -> Any:
    """Return what to store for a text: `3` is a number, unless the field has quotes or takes only strings."""
    old = dig(resource.body, *path)
    must_be_string = needs_quotes(text) and not isinstance(old, Quoted) and is_string_field(resource, path)
    return Quoted(text) if must_be_string or not text else untyped_over(old, text)


def read_yaml(text: str) -> Any:
    """Return the first document of a text as JSON's data, or raise InputError."""
    return to_json_data(read_document(Source("", text.encode()))[0])


def write_yaml(data: Any) -> str:
    """Return JSON's data as YAML, with sorted keys."""
    return format_canonical([data]).removesuffix("...\n")


def regular_expression(pattern: str) -> Any:
    """Return a pattern in Go's syntax, compiled by RE2, which matches in linear time. Raise InputError."""
    return compiled(pattern)
