"""Walk one Flux Kustomization beside its shape, reading each value as the API server would get it."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from krm.apiserver.flux.cel import cel_rules_of
from krm.apiserver.flux.rules import Profile, Rule, rules_of
from krm.apiserver.flux.shape import ANY_KEY, EXTENSION, KUSTOMIZATION, Required, Shape
from krm.base.errors import InputError, did_you_mean
from krm.base.source import Path, format_path
from krm.kyaml.nodes import Map, to_yaml11_data
from krm.kyaml.scalars import BadKey, describe_type, is_null, tag_of, text_of

_VARIABLE = r"\$\{[^{}]+\}"
_LONGEST_PATH_SHOWN = 120
_TYPE_NAMES = {str: "a string", bool: "true or false", list: "a list", dict: "a map"}


class Weight(Enum):
    REJECTED = auto()  # by the stock CRD
    DISCOURAGED = auto()  # by a rule beyond it
    EXTENSION = auto()
    UNDECIDED = auto()  # until a variable is substituted


class Finding(NamedTuple):
    path: Path
    error: InputError
    weight: Weight = Weight.REJECTED

    def __str__(self) -> str:
        field = format_path(self.path)
        shown = field if len(field) <= _LONGEST_PATH_SHOWN else f"{field[:_LONGEST_PATH_SHOWN]}..."
        return f"{shown} {self.error.message}"


def findings(body: Map, profile: Profile, *, is_template: bool) -> Iterator[Finding]:
    """Yield all that is wrong. In a template, a value that holds a variable cannot be called wrong yet."""
    return _Walk(profile, is_template).node(body, KUSTOMIZATION, "", ())


@cache
def _rules_by_field(profile: Profile) -> dict[str, list[Rule]]:
    rules: dict[str, list[Rule]] = {}
    for rule in rules_of(profile) + cel_rules_of(profile):
        rules.setdefault(rule.field, []).append(rule)
    return rules


class _Walk(NamedTuple):
    profile: Profile
    is_template: bool

    def node(self, node: Any, shape: Shape, field: str, path: Path) -> Iterator[Finding]:
        """Yield the findings at and below a node. `field` is `path` as the rule table spells it."""
        if field == EXTENSION:
            yield _extension(path)
            if self.profile == "upstream":
                return
        if shape is object:
            return
        value = _as_received(node)
        expected = shape if isinstance(shape, type) else type(shape)
        if type(value) is not expected:
            yield from self.unless_undecided([_wrong_type(value, expected, path)], value, path)
            return
        yield from self.unless_undecided(list(self.broken_rules(value, field, path)), value, path)
        if expected is dict:
            yield from self.fields(node, shape, field, path)
        elif expected is list:
            for index, item in enumerate(node):
                yield from self.node(item, shape[0], f"{field}[]", (*path, index))

    def fields(self, node: dict[Any, Any], shape: Shape, field: str, path: Path) -> Iterator[Finding]:
        for name in shape:
            if type(name) is Required and is_null(node.get(name)):
                yield Finding((*path, str(name)), InputError("field-missing", "is required"))
        for key, child in node.items():
            name = str(text_of(key))
            declared = ANY_KEY if ANY_KEY in shape else name
            if type(key) is BadKey and key.repeated:
                error = InputError("key-repeated", "appears twice", help="remove one of them")
                yield Finding((*path, name), error)
            elif declared not in shape:
                help = did_you_mean(name, shape)
                yield Finding((*path, name), InputError("field-unknown", "is not a known field", help=help))
            elif not is_null(child):
                child_field = f"{field}.{declared}" if field else declared
                yield from self.node(child, shape[declared], child_field, (*path, name))

    def broken_rules(self, value: Any, field: str, path: Path) -> Iterator[Finding]:
        for rule in _rules_by_field(self.profile).get(field, ()):
            weight = Weight.REJECTED if rule.profile == "upstream" else Weight.DISCOURAGED
            errors = list(rule.constraint.violations(value))
            for error in errors:
                yield Finding(path + (error.at.path if error.at else ()), error, weight)
            if errors and weight is Weight.REJECTED:
                return  # the stricter rules on this value would say the same again

    def unless_undecided(self, found: list[Finding], value: Any, path: Path) -> list[Finding]:
        if found and self.is_template and type(value) is str and re.search(_VARIABLE, value):
            note = InputError("flux-value-unchecked", "holds a variable, so it is not checked")
            return [Finding(path, note, Weight.UNDECIDED)]
        return found


def _as_received(node: Any) -> Any:
    """Return one level of a document as the server judges it: YAML 1.1, and no null fields."""
    if type(node) is dict:
        return {text_of(key): value for key, value in node.items() if not is_null(value)}
    # No field takes a number, so even `.inf` needs no reading.
    return node if tag_of(node) in ("seq", "float") else to_yaml11_data(node)


def _wrong_type(value: Any, expected: type, path: Path) -> Finding:
    is_scalar = type(value) not in (dict, list) and value is not None
    help = "put the value in quotes" if expected is str and is_scalar else ""
    message = f"must be {_TYPE_NAMES[expected]}, not {describe_type(value)}"
    return Finding(path, InputError("field-type", message, help=help))


def _extension(path: Path) -> Finding:
    message = "is an extension that the stock controller does not know"
    help = "render this Kustomization with `krm flux build` and let Flux deliver the result"
    return Finding(path, InputError("flux-extension", message, help=help), Weight.EXTENSION)
