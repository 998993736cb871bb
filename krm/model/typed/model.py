"""Typed views of YAML. A `Model` is declared like a dataclass and knows where it was written.

    class Image(Model):
        name: str
        new_tag: str = ""
        \"""The docstring under a field is its documentation.\"""

    image = decode(Image, {"name": "app", "newTag": "2"}, at)

`hints.py` lists the types of fields. A field without a default is required. It is not `dataclasses`, which
would add a tenth to the time of a small build just to define the classes.
"""

import sys
from collections.abc import Collection, Mapping
from enum import Enum
from functools import cache
from types import MappingProxyType
from typing import Any, ClassVar, Self, dataclass_transform, get_origin, get_type_hints

from krm.base.errors import ProgrammingError
from krm.base.source import NOWHERE, Place, Source
from krm.base.suggestion import did_you_mean
from krm.kyaml.scalars import BadKey, parse_plain, value_of
from krm.model.typed.hints import scalar_types

EMPTY: Mapping[str, Any] = MappingProxyType({})


def is_part_of_krm(definition: object) -> bool:
    """Return whether a class or function is part of krm, and not written against its SDK."""
    return (getattr(definition, "__module__", None) or "").partition(".")[0] in ("krm", "krm_functions")


class Text(str):
    """A string that knows where it was written."""

    at: Place = NOWHERE

    @classmethod
    def written(cls, text: str, at: Place) -> "Text":
        located = cls(text)
        located.at = at
        return located


class WithheldUrl(Text):
    """A URL in a function's config that the function must not open, since no flag names it."""


NO_TEXT = Text()


@dataclass_transform(kw_only_default=True)
class _Fields:
    def __init_subclass__(cls) -> None:
        if not is_part_of_krm(cls):  # keep the names that annotations written as strings may use
            frame = sys._getframe(1)
            _scopes[cls] = frame.f_globals, frame.f_locals

    def __init__(self, **values: Any) -> None:
        kind: Any = type(self)
        if not _attributes_of(kind).issuperset(values):
            self._require_known(values)
        self.__dict__ = values

    def _require_known(self, names: Collection[str]) -> None:
        kind: Any = type(self)
        known = _attributes_of(kind)
        if not known.issuperset(names):
            name = next(name for name in names if name not in known)
            raise ProgrammingError(
                f'{kind.__name__} has no field "{name}"', did_you_mean(name, sorted(known))
            )


class Model(_Fields):
    at: Place = NOWHERE
    # Keys that were given a second time, and so override the first.
    overridden: tuple[BadKey, ...] = ()
    # YAML names that are not the camel case of the attribute.
    spellings: ClassVar[Mapping[str, str]] = EMPTY

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        """Return the fields that `key=value` arguments or a ConfigMap's data stand for."""
        hints = {field.key.lower(): field.type for field in fields_of(cls)}
        return {key: _typed_text(text, hints.get(key.lower(), str)) for key, text in pairs.items()}

    def check(self) -> None:
        """Raise InputError if the fields, each of the right type, make no sense together."""

    def replace(self, **changes: Any) -> Self:
        """Return a copy with these fields changed."""
        self._require_known(changes)
        twin = object.__new__(type(self))
        vars(twin).update(self.__dict__, **changes)
        return twin

    def __repr__(self) -> str:
        return f"{type(self).__name__}({encode(self)})"


class Field:
    def __init__(self, attribute: str, key: str, type: Any, required: bool) -> None:
        self.attribute = attribute
        self.key = key
        self.type = type
        self.required = required


_fields: dict[type[Model], list[Field]] = {}
_scopes: dict[type, tuple[dict[str, Any], Mapping[str, Any]]] = {}


def fields_of(model: type[Model]) -> list[Field]:
    """Return the fields that the model and its bases declare."""
    if model not in _fields:
        _fields[model] = _read_fields(model)
    return _fields[model]


def _read_fields(model: type[Model]) -> list[Field]:
    hints: dict[str, Any] = {}
    for base in reversed(model.__mro__[: model.__mro__.index(Model)]):
        hints |= _declared_types(base)
    return [
        Field(name, model.spellings.get(name) or _camel_case(name), hint, not _has_default(model, name))
        for name, hint in hints.items()
        if hint is not ClassVar and getattr(hint, "__origin__", None) is not ClassVar
    ]


def _declared_types(base: type) -> dict[str, Any]:
    try:
        written = dict(base.__annotations__)
        if base not in _scopes and str not in map(type, written.values()):
            return written
        scope = _scopes.get(base) or (vars(sys.modules[base.__module__]), {})
        nested = {name: value for name, value in vars(base).items() if name not in written}
        # A class of these annotations alone, or those of the bases would be looked up in this scope too.
        holder = type(base.__name__, (), {"__annotations__": written})
        hints = get_type_hints(holder, scope[0], {**scope[1], base.__name__: base, **nested})
    except NameError as error:
        message = f"a field of {base.__name__} has the type {error.name}, which is not defined"
        raise ProgrammingError(message, "import it at run time, not only for type checkers") from None
    return {name: hint for name, hint in hints.items() if name[0] != "_" and get_origin(hint) is not ClassVar}


def _has_default(model: type[Model], name: str) -> bool:
    if type(getattr(model, name, None)).__module__ == "dataclasses":
        message = f"{model.__name__}.{name} cannot be a dataclasses.field()"
        raise ProgrammingError(message, "write the default itself, such as []: each run gets its own copy")
    return hasattr(model, name)


@cache
def _attributes_of(model: Any) -> frozenset[str]:
    """Return the fields of a model, and its other plain attributes."""
    names: set[str] = set()
    for base in model.__mro__[: model.__mro__.index(_Fields)]:
        names.update(base.__annotations__)
        names.update(name for name, value in vars(base).items() if name[0] != "_" and not callable(value))
    return frozenset(names)


def _camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _typed_text(text: str, hint: Any) -> Any:
    """Return the number or boolean that the text spells, if the field takes one, and else the text."""
    types = scalar_types(hint)
    if types.isdisjoint((bool, int, float)):
        return text
    value = parse_plain(text)
    return value if str not in types or type(value_of(value)) in types else text


def given_fields(model: Model) -> dict[str, Any]:
    """Return the fields that were set, by their YAML names."""
    kind: Any = type(model)
    keys = _keys_of(kind)
    return {keys[name]: value for name, value in vars(model).items() if name in keys and value is not None}


@cache
def _keys_of(model: Any) -> dict[str, str]:
    return {field.attribute: field.key for field in fields_of(model)}


def encode(value: Any) -> Any:
    """Return a model as dicts and lists, with only the fields that were set."""
    if isinstance(value, Model):
        value = given_fields(value)
    if isinstance(value, Mapping):
        return {key: encode(element) for key, element in value.items()}
    if isinstance(value, (list, tuple)):
        return [encode(element) for element in value]
    if isinstance(value, Source):
        import base64

        return base64.b64encode(value.data).decode()
    if isinstance(value, Enum):
        return value.value
    return str(value) if type(value) is Text else value
