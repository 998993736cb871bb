"""Versions and their ranges, read as Helm reads them.

Range(">=1.2 <2").highest(["1.1.0", "1.4.2", "2.0.0"])    # "1.4.2"
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.base.errors import InputError

_IDENTIFIERS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
_SUFFIXES = rf"(?:-({_IDENTIFIERS}))?(?:\+{_IDENTIFIERS})?"
_NUMBER = "(0|[1-9][0-9]{0,18})"
_VERSION = re.compile(rf"v?{_NUMBER}(?:\.{_NUMBER})?(?:\.{_NUMBER})?{_SUFFIXES}")
_PART = "([0-9]{1,19}|[xX*])"
_TERM = re.compile(
    rf"(!=|>=|=>|<=|=<|~>|[=<>~^]|)\s*v?{_PART}(?:\.{_PART})?(?:\.{_PART})?{_SUFFIXES}(?:[\s,]+|$)"
)
_LONGEST_RANGE = 512


class Version(NamedTuple):
    """Versions compare as tuples do."""

    numbers: tuple[int, ...]
    is_release: bool
    prerelease: tuple[Any, ...]


def parse_version(text: str, *, may_be_short: bool = False) -> Version | None:
    """Return the version, or None if the text is not one. `may_be_short` lets 1.2 stand for 1.2.0."""
    match = _VERSION.fullmatch(text)
    if not match or (match[3] is None and not may_be_short):
        return None
    return _version([int(part or 0) for part in match.groups()[:3]], match[4])


def _version(numbers: list[int], prerelease: str | None) -> Version:
    parts = prerelease.split(".") if prerelease else []
    # A number sorts before a word, and a longer number after a shorter one.
    order = tuple((0, len(part), part) if part.isdigit() else (1, 0, part) for part in parts)
    return Version(tuple(numbers), not parts, order)


class _Term(NamedTuple):
    operator: str
    bound: Version
    given: int  # how many of the three numbers were written; 1.x has one

    def admits(self, version: Version) -> bool:
        operator, bound, given = self
        ours, theirs = version.numbers, bound.numbers
        if operator in (">=", "=>"):
            return version >= bound
        if operator == "<":
            return version < bound
        if operator == ">":
            return ours[:given] > theirs[:given] if given in (1, 2) else version > bound
        if operator in ("<=", "=<"):
            return version <= bound if given == 3 else ours[: given or 2] <= theirs[: given or 2]
        if operator == "!=":
            if given == 2 and version.prerelease != bound.prerelease:
                return True
            return ours[:given] != theirs[:given] if given in (1, 2) else version != bound
        if operator in ("", "=") and given == 3:
            return version == bound
        fixed = self._fixed_numbers()
        return version >= bound and ours[:fixed] == theirs[:fixed]

    def _fixed_numbers(self) -> int:
        """Return how many leading numbers a `^`, a `~` or a wildcard holds still."""
        major, minor, _ = self.bound.numbers
        if self.operator == "^":
            return 1 if major or self.given == 1 else 2 if minor or self.given == 2 else 3
        if self.given in (0, 3) and self.bound.numbers == (0, 0, 0):
            return 0
        return min(self.given, 2)


class Range:
    def __init__(self, text: str) -> None:
        self.text = text or "*"
        if len(text) > _LONGEST_RANGE:
            raise InputError("field-value", f"a range of versions has at most {_LONGEST_RANGE} characters")
        spelled_out = re.sub(r"([^\s|,]+)\s+-\s+([^\s|,]+)", r">=\1 <=\2", self.text)
        self._alternatives = [self._terms(group.strip()) for group in spelled_out.split("||")]

    def admits(self, version: Version) -> bool:
        return any(
            all(term.admits(version) for term in terms)
            for terms in self._alternatives
            if version.is_release or any(term.bound.prerelease for term in terms)
        )

    def highest(self, candidates: Iterable[str]) -> str | None:
        """Return the highest candidate in the range; of equal ones, the first."""
        versions = {text: version for text in candidates if (version := parse_version(text))}
        return max((t for t in versions if self.admits(versions[t])), key=versions.__getitem__, default=None)

    def _terms(self, group: str) -> list[_Term]:
        terms: list[_Term] = []
        position = 0
        while position < len(group) or not terms:
            match = _TERM.match(group, position)
            if not match:
                help = "write a version or a range, such as 1.2.3, 1.2.x or >=1.2.0 <2.0.0"
                raise InputError("field-value", f'"{self.text}" is not a range of versions', help=help)
            parts = match.groups()[1:4]
            given = next((n for n, part in enumerate(parts) if not (part and part.isdigit())), 3)
            numbers = [*map(int, parts[:given]), 0, 0, 0][:3]
            terms.append(_Term(match[1], _version(numbers, match[5]), given))
            position = match.end()
        return terms
