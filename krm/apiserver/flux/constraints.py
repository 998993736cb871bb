"""The kinds of rule. Each validates a value itself, and says how a CRD makes the API server do the same.

Messages continue a sentence that starts with the field. They never quote the value, which may have been
substituted from a Secret.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sized
from typing import Any

from krm.base.durations import SECOND, parse_duration
from krm.base.errors import InputError
from krm.base.source import NOWHERE
from krm.kyaml.nodes import Map

Violations = Iterator[InputError]
CEL_RULES = "x-kubernetes-validations"


class Constraint(ABC):
    takes: type = str

    @abstractmethod
    def violations(self, value: Any) -> Violations:
        """What is wrong with a value of the right type. An error's `at`, if any, is relative to it."""

    def keywords(self) -> Map:
        """What to add to the field's schema. Nothing if no CRD can say it."""
        return {}


class Size(Constraint):
    """A cap on a string, a list or a map."""

    unit: str
    keyword: str

    def __init__(self, most: int, *, may_be_empty: bool = True) -> None:
        self.most = most
        self.may_be_empty = may_be_empty

    def violations(self, value: Sized) -> Violations:
        if len(value) > self.most:
            yield InputError("flux-size", f"must have at most {self.most} {self.unit}, not {len(value)}")
        elif not (value or self.may_be_empty):
            yield InputError("flux-size", "must not be empty")

    def keywords(self) -> Map:
        return {f"max{self.keyword}": self.most} | ({} if self.may_be_empty else {f"min{self.keyword}": 1})


class Length(Size):
    unit, keyword = "characters", "Length"


class Items(Size):
    unit, keyword = "items", "Items"
    takes = list


class Entries(Size):
    unit, keyword = "entries", "Properties"
    takes = dict


class KeyLength(Constraint):
    takes = dict

    def __init__(self, most: int) -> None:
        self.most = most

    def violations(self, value: Map) -> Violations:
        for key in value:
            if len(key) > self.most:
                message = f"must have a key of at most {self.most} characters, not {len(key)}"
                yield InputError("flux-size", message, NOWHERE.child(key))

    def keywords(self) -> Map:
        rule = f"self.all(key, size(key) <= {self.most})"
        return {CEL_RULES: [{"rule": rule, "message": f"keys must have at most {self.most} characters"}]}


class DnsLabel(Constraint):
    PART = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
    most, pattern = 63, f"^{PART}$"
    noun, punctuation = "label", '"-"'

    def violations(self, value: str) -> Violations:
        if len(value) > self.most or not re.fullmatch(self.pattern, value):
            help = (
                f"use 1 to {self.most} lower-case letters, digits and {self.punctuation}, "
                "with a letter or digit at each end"
            )
            yield InputError("flux-name", f"must be a DNS-1123 {self.noun}", help=help)

    def keywords(self) -> Map:
        return {"minLength": 1, "maxLength": self.most, "pattern": self.pattern}


class DnsSubdomain(DnsLabel):
    most, pattern = 253, rf"^{DnsLabel.PART}(\.{DnsLabel.PART})*$"
    noun, punctuation = "subdomain", '"-" or "."'


class AtLeast(Constraint):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        self.message = f"must be at least {seconds}s"

    def violations(self, value: str) -> Violations:
        if (length := parse_duration(value)) is None:
            yield InputError("field-value", "must be a duration that fits 64 bits, or Flux cannot read it")
        elif length < self.seconds * SECOND:
            yield InputError("flux-duration", self.message)

    def keywords(self) -> Map:
        rule = f"duration(self) >= duration('{self.seconds}s')"
        return {CEL_RULES: [{"rule": rule, "message": self.message}]}


class RelativePath(Constraint):
    # RE2 has no look-ahead, so a step that is not ".." has to be spelled out.
    _ANY, _NOT_DOT = r"[^/\\\x00-\x1f]", r"[^./\\\x00-\x1f]"
    _STEP = rf"(\.|(\.?{_NOT_DOT}|\.\.{_ANY}){_ANY}*)"
    pattern = f"^({_STEP}(/{_STEP})*/?)?$"

    def violations(self, value: str) -> Violations:
        if not re.fullmatch(self.pattern, value):
            message = 'must be a relative path with no "..", "//", backslash or control character'
            help = 'write it from the root of the source, such as "./apps/production"'
            yield InputError("flux-path", message, help=help)

    def keywords(self) -> Map:
        return {"pattern": self.pattern}
