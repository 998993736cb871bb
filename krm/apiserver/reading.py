"""Walk a document beside its shape, and return the data that the API server would make of it."""

import math
from typing import Any

from krm.apiserver.field_hints import hint_for_type, hint_for_unknown_field
from krm.apiserver.formats import parse_quantity, string_format
from krm.apiserver.problems import (
    DUPLICATE,
    MISSING,
    UNKNOWN_FIELD,
    WRONG_TYPE,
    Aspect,
    Problem,
    bad_value,
    missing,
    under,
)
from krm.apiserver.shapes import Shape
from krm.base.source import Path
from krm.kyaml.nodes import Map, copy
from krm.kyaml.scalars import (
    YAML11_BOOLEANS,
    Ambiguous,
    BadKey,
    Verbatim,
    describe_type,
    text_of,
)

# For each type of a shape: the types that fit, their name in a message, and Go's zero value.
_TYPES: dict[str, tuple[tuple[type, ...], str, Any]] = {
    "object": ((dict,), "a map", {}),
    "array": ((list,), "a list", []),
    "string": ((str,), "a string", ""),
    "integer": ((int,), "a whole number", 0),
    "number": ((int, float), "a number", 0),
    "boolean": ((bool,), "true or false", False),
    "int-or-string": ((int, str), "a whole number or a string", 0),
    "quantity": ((str, int, float), "a quantity such as 500m or 1Gi", 0),
    "any": ((dict, list, str, int, float, bool), "a value that JSON can hold", None),
}
_UNREADABLE = object()


class Reader:
    """Reads one object. What does not fit is reported in `problems`, and left out of the data."""

    def __init__(self, *, is_final: bool = True) -> None:
        self.problems: list[Problem] = []
        # Each value that has CEL rules, which can be run only once the whole object is known to fit.
        self.ruled_values: list[tuple[Path, Shape, Any]] = []
        # The objects inside this one, which a CRD marks with `x-kubernetes-embedded-resource`.
        self.embedded_resources: list[tuple[Path, Map]] = []
        # A build prints an unquoted `yes` as a string. Before that, it may yet be read as true.
        self._is_final = is_final
        self._parents: list[Shape] = []

    def read(self, node: Any, shape: Shape, path: Path = ()) -> Any:
        kind = type(node)
        if kind is not dict and kind is not list and kind is not str and kind is not int:
            if kind is Ambiguous and shape.type == "boolean" and not self._is_final:
                node = YAML11_BOOLEANS.get(node, node)
            node = _scalar(node)
            kind = type(node)
        if kind not in _TYPES[shape.type][0]:
            return self._wrong_type(node, shape, path)
        if kind is dict:
            node = self._map(node, shape, path)
        elif kind is list:
            node = self._list(node, shape, path)
        elif shape.type == "quantity" and parse_quantity(node) is None:
            return self._wrong_type(node, shape, path)
        for check in shape.checks:
            if found := check(node):
                self.problems += under(found, *path)
        if shape.rules:
            self.ruled_values.append((path, shape, node))
        return node

    def _map(self, node: Map, shape: Shape, path: Path) -> Map:
        data = {}
        known_fields = shape.known_fields
        self._parents.append(shape)
        for key, value in node.items():
            name = key if type(key) is str else self._key(key, path)
            field = known_fields.get(name) or shape.field(name)
            if field is None:
                if shape.keeps_unknown_fields or shape.type == "any":
                    data[name] = self._untyped(value)
                else:
                    self._unknown_field(name, value, node, path)
            elif field.takes_any_string and type(value) is str:
                data[name] = value
            elif value is None or (type(value) is Verbatim and value.value is None):
                if field.is_nullable:
                    data[name] = None
                    self.problems += _problems_of_null(field, (*path, name))
                elif shape.is_builtin and name not in shape.properties:
                    data[name] = copy(_TYPES[field.type][2])
            elif (value := self.read(value, field, (*path, name))) is not _UNREADABLE:
                data[name] = value
        for name, default in shape.defaults.items():
            if name not in data and not shape.is_builtin:
                data[name] = self._default(default, shape.field(name), (*path, name))
        for name in shape.required:
            if name not in data or (shape.is_builtin and data[name] in ("", [])):
                self.problems.append(missing(*path, name))
        if shape.is_resource and path:
            self.embedded_resources.append((path, data))
        self._parents.pop()
        return data

    def _list(self, node: list[Any], shape: Shape, path: Path) -> list[Any]:
        element = shape.element()
        data = []
        for index, value in enumerate(node):
            if not (element.takes_any_string and type(value) is str):
                value = self._element(value, element, (*path, index))
            data.append(value)
        return data

    def _element(self, node: Any, shape: Shape, path: Path) -> Any:
        """Return an element of a list. One that does not fit becomes a zero value, so that none moves up."""
        zero = _TYPES[shape.type][2]
        if node is None or (type(node) is Verbatim and node.value is None):
            if shape.is_nullable or shape.type == "any":
                return None
            node = zero if shape.is_builtin else shape.schema.get("default")
        value = self.read(node, shape, path)
        return copy(zero) if value is _UNREADABLE else value

    def _default(self, default: Any, shape: Shape | None, path: Path) -> Any:
        """Return a default with the defaults inside it filled in. Its own faults are the CRD's."""
        reported = len(self.problems)
        value = self.read(default, shape, path) if shape else default
        self.problems[reported:] = [each for each in self.problems[reported:] if each.code == MISSING]
        return default if value is _UNREADABLE else value

    def _untyped(self, node: Any) -> Any:
        if type(node) is dict:
            return {str(text_of(key)): self._untyped(value) for key, value in node.items()}
        if type(node) is list:
            return [self._untyped(value) for value in node]
        value = _scalar(node)
        return None if value is _UNREADABLE else value

    def _key(self, key: Any, path: Path) -> str:
        name = str(text_of(key))
        if type(key) is BadKey and key.repeated and not self._is_final:  # a build reports it itself
            self.problems.append(Problem(DUPLICATE, (*path, name), "appears twice", "remove one of them"))
        return name

    def _unknown_field(self, name: str, value: Any, siblings: Map, path: Path) -> None:
        help, meant = hint_for_unknown_field(name, value, siblings, path, self._parents)
        related = (meant,) if meant else ()
        self.problems.append(Problem(UNKNOWN_FIELD, (*path, name), "is not a known field", help, related))

    def _wrong_type(self, value: Any, shape: Shape, path: Path) -> object:
        message = f"must be {_TYPES[shape.type][1]}"
        if value is not _UNREADABLE and not (type(value) is float or shape.type == "quantity"):
            message += f", not {describe_type(value)}"
        # By an oversight, the server stores a list where a CRD asks for a text of some format.
        is_stored = (
            type(value) is list and not (shape.is_builtin or shape.rules) and string_format(shape.schema)
        )
        help = hint_for_type(value, shape)
        aspect: Aspect = "container" if shape.type in ("array", "object") else ""
        self.problems.append(
            Problem(
                WRONG_TYPE, path, message, help, severity="warning" if is_stored else "error", aspect=aspect
            )
        )
        return _UNREADABLE


def _problems_of_null(shape: Shape, path: Path) -> list[Problem]:
    """Return the problems of a null in a field.

    The server holds null against an `enum` even in a nullable field, and it matches no choice.
    """
    return [bad_value("must not be null", *path, help="remove it")] if shape.schema.get("enum") else []


def _scalar(node: Any) -> Any:
    """Return a scalar as JSON holds it, where a whole float is an integer and nothing is infinite."""
    if type(node) is Verbatim:
        node = node.value
    if type(node) is float:
        if not math.isfinite(node):
            return _UNREADABLE
        return int(node) if node.is_integer() and abs(node) < 2**63 else node
    return str(node) if isinstance(node, str) else node
