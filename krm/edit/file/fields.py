"""A map of a kustomization, read and changed by field name, however the file spells that name."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.base.source import Place
from krm.kyaml.scalars import is_null, text_of
from krm.model.typed.decoding import decode
from krm.model.typed.hints import shape_of
from krm.model.typed.model import Model, Text, fields_of


class Fields:
    """A map as kustomize reads it: names ignore case, the last repeat counts, and null is empty."""

    def __init__(self, data: dict[Any, Any], at: Place) -> None:
        self.data = data
        self.at = at

    def key(self, name: str) -> Any:
        """Return the key under which the map has this field, or else the name."""
        return next(reversed(self._keys(name)), name)

    def place(self, name: str) -> Place:
        return self.at.child(text_of(self.key(name)))

    def has(self, name: str) -> bool:
        return bool(self._keys(name))

    def get(self, name: str) -> Any:
        value = self.data.get(self.key(name))
        return None if is_null(value) else value

    def text(self, name: str) -> Text:
        return decode(Text, self.get(name), self.place(name))

    def flag(self, name: str) -> bool:
        return self.get(name) is not None and decode(bool, self.get(name), self.place(name))

    def elements(self, name: str) -> list[Any]:
        """Return a new list with the elements of a field."""
        return list(self.get(name) or ())

    def texts(self, name: str) -> list[Text]:
        at = self.place(name)
        return [decode(Text, each, at.child(index)) for index, each in enumerate(self.elements(name))]

    def child(self, name: str) -> "Fields":
        """Return the map in a field. If there is none, it is a new one that `put` must still add."""
        value = self.get(name)
        return Fields({} if value is None else value, self.place(name))

    def children(self, name: str) -> list["Fields"]:
        at = self.place(name)
        return [
            Fields({} if is_null(each) else each, at.child(index))
            for index, each in enumerate(self.elements(name))
        ]

    def put(self, name: str, value: Any) -> None:
        """Set a field. One that becomes empty is removed, and one that was empty stays as it is written."""
        if value not in ("", [], {}):
            self.data[self.key(name)] = _plain(value)
        elif self.get(name):
            self.remove(name)

    def extend(self, name: str, elements: Sequence[Any]) -> None:
        self.put(name, [*self.elements(name), *elements])

    def remove(self, name: str) -> None:
        for key in self._keys(name):
            del self.data[key]

    def _keys(self, name: str) -> list[Any]:
        return [key for key in self.data if text_of(key).lower() == name.lower()]


def _plain(value: Any) -> Any:
    if type(value) is list:
        return [_plain(each) for each in value]
    return value.data if isinstance(value, Fields) else str(value) if type(value) is Text else value


def without_empty(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _plain(value) for name, value in fields.items() if value}


def require_types(hint: Any, node: Any, at: Place) -> None:
    """Raise InputError for an unknown field or a wrong type. A wrong value passes: an edit may mend it."""
    shape, parts = shape_of(hint)
    if is_null(node):
        return
    if shape == "union" and len(parts) == 1:
        require_types(parts[0], node, at)
    elif shape == "list" and type(node) is list:
        for index, element in enumerate(node):
            require_types(parts[0], element, at.child(index))
    elif isinstance(hint, type) and issubclass(hint, Model) and type(node) is dict:
        types = {field.key.lower(): field.type for field in fields_of(hint)}
        for key, value in node.items():
            name = text_of(key)
            if name.lower() not in types:
                decode(hint, {key: value}, at)  # raises, with a suggestion
            require_types(types[name.lower()], value, at.child(name))
    else:
        decode(str if shape == "choice" else hint, node, at)
