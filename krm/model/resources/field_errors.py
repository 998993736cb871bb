"""The error for a field that has the wrong type."""

from collections.abc import Sequence
from typing import Any, Protocol

from krm.base.errors import InputError
from krm.base.source import Place, format_path
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import describe_type


class Document(Protocol):
    """A resource, as far as its fields go. Its `str` names it in messages."""

    body: Map
    at: Place


def wrong_type(resource: Document, path: Sequence[str | int], node: Any, expected: str) -> InputError:
    message = f"{format_path(tuple(path))} of {resource} must be {expected}, not {describe_type(node)}"
    return InputError("field-type", message, resource.at.child(*path))
