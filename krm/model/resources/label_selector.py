"""Kubernetes' selector syntax: `app=web,tier in (a,b),!legacy`."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from krm.base.errors import InputError

_NAME = r"[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?"
_KEY = rf"(?:[a-z0-9](?:[-a-z0-9.]{{0,251}}[a-z0-9])?/)?{_NAME}"
_REQUIREMENT = (
    rf"\s*(?:!\s*(?P<absent>{_KEY})|(?P<key>{_KEY})"
    rf"(?:\s*(?P<sign>==|=|!=|<|>)\s*(?P<value>{_NAME})?|\s+(?P<set>in|notin)\s*\((?P<values>[^()]*)\))?)"
    r"\s*(?:,(?!\s*\Z)|\Z)"
)


class Requirement(NamedTuple):
    key: str
    operator: str  # in, notin, exists, absent, < or >
    values: tuple[str, ...] = ()

    def holds(self, labels: Mapping[str, str]) -> bool:
        value = labels.get(self.key)
        if self.operator in ("in", "notin"):
            return (value in self.values) == (self.operator == "in")
        if self.operator in ("exists", "absent"):
            return (value is not None) == (self.operator == "exists")
        if value is None or not re.fullmatch(r"[-+]?[0-9]{1,19}", value):
            return False
        return int(value) < int(self.values[0]) if self.operator == "<" else int(value) > int(self.values[0])


@cache
def parse_selector(text: str) -> tuple[Requirement, ...]:
    requirements = []
    position, text = 0, text.strip()
    while position < len(text):
        match = re.compile(_REQUIREMENT).match(text, position)
        if not match or not (requirement := _requirement(match)):
            help = 'write requirements such as "app=web,tier in (a,b),!legacy"'
            raise InputError("selector-invalid", f'"{text}" is not a valid selector', help=help)
        requirements.append(requirement)
        position = match.end()
    return tuple(requirements)


def _requirement(match: re.Match[str]) -> Requirement | None:
    if match["absent"]:
        return Requirement(match["absent"], "absent")
    if match["set"]:
        values = tuple(value.strip() for value in match["values"].split(","))
        valid = all(re.fullmatch(_NAME, value) for value in values if value)
        return Requirement(match["key"], match["set"], values) if valid else None
    value = match["value"] or ""
    if match["sign"] in ("<", ">"):
        return Requirement(match["key"], match["sign"], (value,)) if value.isdigit() else None
    if match["sign"]:
        return Requirement(match["key"], "notin" if match["sign"] == "!=" else "in", (value,))
    return Requirement(match["key"], "exists")


def selects(text: str, labels: Mapping[str, str]) -> bool:
    return all(requirement.holds(labels) for requirement in parse_selector(text))
