"""Typed views of YAML. A `Model` is declared like a dataclass and knows where it was written.

    class Image(Model):
        name: str
        new_tag: str = ""
        \"""The docstring under a field is its documentation.\"""

    image = decode(Image, {"name": "app", "newTag": "2"}, at)

Field types: str, `Text`, int, bool, Literal, Any, `Source`, another Model, `Sequence[X]`,
`Mapping[str, X]` and `X | None`. A field without a default is required. It is not `dataclasses`, which
would add a tenth to the time of a small build just to define the classes.
"""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from krm.kyaml.model.scalars import BadKey
from krm.kyaml.model.source import NOWHERE, Place, Source

EMPTY: Mapping[str, Any] = MappingProxyType({})


class Text(str):
    """A string that knows where it was written."""

    at: Place = NOWHERE

    @classmethod
    def written(cls, text: str, at: Place) -> "Text":
        located = cls(text)
        located.at = at
        return located


NO_TEXT = Text()


@dataclass_transform(kw_only_default=True)
class _Fields:
    def __init__(self, **values: Any) -> None:
        self.__dict__ = values


class Model(_Fields):
    at: Place = NOWHERE
    # Keys that were given a second time, and so override the first.
    overridden: tuple[BadKey, ...] = ()
    # YAML names that are not the camel case of the attribute.
    spellings: ClassVar[Mapping[str, str]] = EMPTY

    def check(self) -> None:
        """Raise InputError if the fields, each of the right type, make no sense together."""

    def replace(self, **changes: Any) -> Self:
        return type(self)(**self.__dict__ | changes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({encode(self)})"


class Field(NamedTuple):
    attribute: str
    key: str
    type: Any
    required: bool


_fields: dict[type[Model], list[Field]] = {}


def fields_of(model: type[Model]) -> list[Field]:
    if model not in _fields:
        _fields[model] = _read_fields(model)
    return _fields[model]


def _read_fields(model: type[Model]) -> list[Field]:
    hints: dict[str, Any] = {}
    for base in reversed(model.__mro__[: model.__mro__.index(Model)]):
        hints |= base.__annotations__
    return [
        Field(name, model.spellings.get(name) or _camel_case(name), hint, not hasattr(model, name))
        for name, hint in hints.items()
        if getattr(hint, "__origin__", None) is not ClassVar
    ]


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def given_fields(model: Model) -> dict[str, Any]:
    """The fields that were set, by their YAML names."""
    kind: Any = type(model)
    keys = _keys_of(kind)
    return {keys[name]: value for name, value in vars(model).items() if name in keys and value is not None}


@cache
def _keys_of(model: Any) -> dict[str, str]:
    return {field.attribute: field.key for field in fields_of(model)}


def encode(value: Any) -> Any:
    """A model as dicts and lists, with only the fields that were set."""
    if isinstance(value, Model):
        value = given_fields(value)
    if isinstance(value, Mapping):
        return {key: encode(element) for key, element in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(element) for element in value]
    if isinstance(value, Source):
        import base64

        return base64.b64encode(value.data).decode()
    return str(value) if type(value) is Text else value
