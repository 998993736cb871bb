"""Sort the type of a model's field into the few shapes that YAML can fill.

A field may be `str`, `int`, `float`, `bool`, `Any`, a `Literal` or an `Enum`, another model, a list,
sequence or tuple of one type, a dict or mapping with string keys, or a union of those.
"""

from collections.abc import Mapping, Sequence
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

Shape = Literal["union", "choice", "list", "map", "other"]


def shape_of(hint: Any) -> tuple[Shape, tuple[Any, ...]]:
    """Return the hint's shape with its parts: the alternatives, the choices, or the type of the elements."""
    origin, arguments = get_origin(hint) or hint, get_args(hint)
    if origin in (Union, UnionType):
        return "union", tuple(each for each in arguments if each is not NoneType)
    if origin is Literal:
        return "choice", arguments
    if origin in (Sequence, list) or (origin is tuple and (not arguments or arguments[1:] == (...,))):
        return "list", arguments[:1] or (Any,)
    if origin in (Mapping, dict) and arguments[:1] in ((), (str,), (Any,)):
        return "map", arguments[1:] or (Any,)
    if isinstance(origin, type) and issubclass(origin, Enum):
        return "choice", tuple(origin)
    return "other", ()


def written_as(choice: Any) -> Any:
    """Return the YAML value that stands for one choice of a `Literal` or an `Enum`."""
    return choice.value if isinstance(choice, Enum) else choice


def scalar_types(hint: Any) -> set[Any]:
    """Return the types that a single value in a field of this type may have."""
    shape, parts = shape_of(hint)
    if shape == "union":
        return {each for part in parts for each in scalar_types(part)}
    if shape == "choice":
        return {type(written_as(choice)) for choice in parts}
    return {hint} if shape == "other" else set()


def format_hint(hint: Any) -> str:
    """Return the type as its author wrote it."""
    return hint.__name__ if isinstance(hint, type) else str(hint).replace("typing.", "")
