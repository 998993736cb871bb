"""Validate one Flux Kustomization against its CRD, and then against the table of rules."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from typing import Any, NamedTuple

from krm.apiserver import problems
from krm.apiserver.custom_kinds import CustomKind, kind_from_crd, shipped_kind, shipped_kinds
from krm.apiserver.custom_objects import validate_custom_object
from krm.apiserver.flux.cel import cel_rules_of
from krm.apiserver.flux.kind import GROUP, KIND
from krm.apiserver.flux.rules import ANY_KEY, Profile, Rule, rules_of
from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE
from krm.apiserver.problems import Problem
from krm.apiserver.reading import Reader
from krm.apiserver.shapes import Shape, definitions_of
from krm.apiserver.validator import decrypted
from krm.base.errors import InputError
from krm.base.source import Path, format_path
from krm.kyaml.nodes import dig, to_yaml11_data
from krm.kyaml.scalars import is_null, tag_of
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd

_VARIABLE = r"\$\{[^{}]+\}"
_LONGEST_PATH_SHOWN = 120
# The one field that is krm's own.
_EXTENSION = ("spec", "resources")
_CODES = {
    problems.UNKNOWN_FIELD: "field-unknown",
    problems.WRONG_TYPE: "field-type",
    problems.MISSING: "field-missing",
    problems.DUPLICATE: "key-repeated",
}
_CODES_OF_VALUES = {
    **dict.fromkeys(("metadata.name", "metadata.namespace"), "flux-name"),
    **dict.fromkeys(("spec.namePrefix", "spec.nameSuffix", "spec.targetNamespace"), "flux-size"),
    "spec.postBuild.substituteFrom[].name": "flux-size",
}
_DURATIONS = ("spec.interval", "spec.retryInterval", "spec.timeout")


class Weight(Enum):
    REJECTED = auto()  # by the CRD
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


class _KubectlReader(Reader):
    """Reads scalars as kubectl sends them, in YAML 1.1, and keeps the object's data."""

    data: Any = None

    def read(self, node: Any, shape: Shape, path: Path = ()) -> Any:
        if type(node) not in (dict, list, str) and tag_of(node) != "float":
            node = to_yaml11_data(node)
        value = super().read(node, shape, path)
        if not path:
            self.data = value
        return value


def findings(
    resource: Resource, crds: Sequence[Crd], profile: Profile, *, is_template: bool
) -> list[Finding]:
    """Return all that is wrong. In a template, a value that holds a variable cannot be called wrong yet.

    The first of `crds` decides. Without any, the CRD that ships with krm does.
    """
    body = {key: value for key, value in decrypted(resource.body).items() if key != "status"}
    versions = list(crds[0].served_versions) if crds else _shipped_versions()
    found = []
    if resource.version not in versions:
        message = f"must be {' or '.join(f'{GROUP}/{each}' for each in versions)}"
        found.append(Finding(("apiVersion",), InputError("field-value", message)))
    kind = _kind(resource.version, crds)
    reader = _KubectlReader(is_final=False)
    refusals = [each for each in validate_custom_object(kind, body, reader) if each.path != _EXTENSION]
    mistyped = {each.path for each in refusals if each.code == problems.WRONG_TYPE}
    refusals = [each for each in refusals if each.code != problems.MISSING or each.path not in mistyped]
    if not is_null(listed := dig(body, *_EXTENSION)):
        found.append(_extension())
        if profile != "upstream":
            shape = Shape({"type": "array", "items": {"type": "string"}}, kind.shape.definitions)
            own = _KubectlReader()
            reader.data["spec"]["resources"] = own.read(listed, shape, _EXTENSION)
            refusals += own.problems
    found += filter(None, map(_refusal, refusals))
    refused = {each.path for each in found if each.weight is Weight.REJECTED}
    found += _broken_rules(reader.data, "", (), profile, refused)
    undecided = {each.path for each in found if is_template and _holds_variable(each, body)}
    note = InputError("flux-value-unchecked", "holds a variable, so it is not checked")
    found = [each for each in found if each.path not in undecided]
    found += (Finding(path, note, Weight.UNDECIDED) for path in undecided)
    return sorted(found, key=lambda each: _order_in(body, each.path))


@cache
def _shipped_versions() -> list[str]:
    return [name.split("/")[1] for name in shipped_kinds() if name.split("/")[::2] == [GROUP, KIND]]


def _kind(version: str, crds: Sequence[Crd]) -> CustomKind:
    builtin = definitions_of(DEFAULT_RELEASE)
    own = kind_from_crd(crds[0], version, builtin) if crds else None
    return own or shipped_kind(f"{GROUP}/{_shipped_versions()[0]}/{KIND}", builtin)._replace(project="")


def _refusal(problem: Problem) -> Finding | None:
    field = re.sub(r"\[\d+\]", "[]", format_path(problem.path))
    code = _CODES.get(problem.code) or _CODES_OF_VALUES.get(field)
    # What labels and annotations may hold is the same for every kind, and left to `validate`.
    if problem.severity != "error" or (not code and problem.path[:1] == ("metadata",)):
        return None
    if not code and field in _DURATIONS and problem.code == problems.BAD_VALUE:
        help = 'write numbers with the units ms, s, m and h, such as "10m" or "1h30m"'
        return Finding(problem.path, InputError("field-value", "must be a duration", help=help))
    return Finding(problem.path, InputError(code or "field-value", problem.message, help=problem.help))


@cache
def _rules_by_field(profile: Profile) -> dict[str, list[Rule]]:
    rules: dict[str, list[Rule]] = {}
    for rule in rules_of(profile) + cel_rules_of(profile):
        rules.setdefault(rule.field, []).append(rule)
    return rules


def _broken_rules(
    value: Any, field: str, path: Path, profile: Profile, refused: set[Path]
) -> Iterator[Finding]:
    """Yield the findings at and below a value. `field` is `path` as the table of rules spells it."""
    if path in refused:  # the stricter rules would say the same again
        return
    rules = _rules_by_field(profile)
    for rule in rules.get(field, ()):
        for error in rule.constraint.violations(value) if type(value) is rule.constraint.takes else ():
            yield Finding(path + (error.at.path if error.at else ()), error, Weight.DISCOURAGED)
    if type(value) is list:
        for index, item in enumerate(value):
            yield from _broken_rules(item, f"{field}[]", (*path, index), profile, refused)
    elif type(value) is dict:
        any_key = f"{field}.{ANY_KEY}"
        for name, child in value.items():
            inner = any_key if any_key in rules else f"{field}.{name}".removeprefix(".")
            yield from _broken_rules(child, inner, (*path, name), profile, refused)


def _holds_variable(finding: Finding, body: Any) -> bool:
    value = dig(body, *finding.path)
    is_about_key = finding.error.code in (_CODES[problems.UNKNOWN_FIELD], _CODES[problems.DUPLICATE])
    return isinstance(value, str) and not is_about_key and bool(re.search(_VARIABLE, value))


def _order_in(node: Any, path: Path) -> list[int]:
    """Return a key that sorts paths as the document has them. A missing field goes before its siblings."""
    order = []
    for part in path:
        is_there = type(node) is dict and part in node
        order.append(list(node).index(part) if is_there else part if type(part) is int else -1)
        node = dig(node, part)
    return order


def _extension() -> Finding:
    message = "is an extension that the stock controller does not know"
    help = "render this Kustomization with `krm flux build` and let Flux deliver the result"
    return Finding(_EXTENSION, InputError("flux-extension", message, help=help), Weight.EXTENSION)
