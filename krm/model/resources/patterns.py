"""Users' patterns, in RE2 as in kustomize, and an index that answers them without a scan.

Nearly every pattern is a name, perhaps with dots. Those never load RE2.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, takewhile
from typing import Any, Generic, TypeVar

from krm.base.errors import InputError
from krm.base.source import Place

T = TypeVar("T")
_OPERATORS = frozenset("\\+*?()|[]{}^$")
# What means something else in a line among others: the ends of the text, any byte, and changed flags.
_NOT_BY_LINE = r"\\[AzC]|\(\?[a-zA-Z]*-"
# Up to this many texts are tried one by one.
_FEW = 16


def is_simple(pattern: str) -> bool:
    """Return whether the pattern has no operator but the dot."""
    return _OPERATORS.isdisjoint(pattern)


@cache
def compiled(pattern: str, by_line: bool = False) -> Any:
    """Return the pattern compiled by RE2, or raise InputError. With `by_line`, no match spans two lines."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_nl = by_line
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").partition(":")[0]
        help = (
            'names are regular expressions here: write ".*" for anything, and "\\" before a special character'
        )
        raise InputError("pattern-invalid", f"not a valid pattern: {reason}", help=help) from None


def require_valid(pattern: str, at: Place) -> None:
    try:
        if not is_simple(pattern):
            compiled(f"^(?:{pattern})$")
    except InputError as error:
        error.at = at
        raise


def matches(pattern: str, text: str) -> bool:
    """Return whether the pattern covers the whole text. An empty pattern matches anything."""
    if not pattern:
        return True
    if not is_simple(pattern):
        return compiled(f"^(?:{pattern})$").search(text) is not None
    if pattern == text:
        return True
    same_shape = "." in pattern and len(pattern) == len(text)
    return same_shape and all(wanted in (".", found) for wanted, found in zip(pattern, text, strict=True))


def occurs(pattern: str, text: str) -> bool:
    """Return whether the pattern matches anywhere in the text."""
    if is_simple(pattern) and "." not in pattern:
        return pattern in text
    return compiled(pattern).search(text) is not None


def literal_prefix(pattern: str) -> str:
    """Return the text that every match of the pattern starts with."""
    if "|" in pattern:
        return ""
    prefix = "".join(takewhile(lambda character: character not in _OPERATORS and character != ".", pattern))
    return prefix[:-1] if pattern[len(prefix) : len(prefix) + 1] in ("*", "?", "{") else prefix


class PatternIndex(Generic[T]):
    """Values by name, for look-up by pattern. Entries are never removed, so callers verify each hit."""

    def __init__(self) -> None:
        self.entries: dict[str, dict[T, None]] = {}
        # By length, then by the positions of a pattern's dots: texts, under what is left without those.
        self._shapes: dict[int, dict[tuple[int, ...], dict[str, list[str]]]] = {}
        self._sorted: list[str] = []
        self._lines: bytes | None = None  # the sorted texts, except those with a line break
        self._multiline: list[str] = []

    def add(self, text: str, value: T) -> None:
        if text not in self.entries:
            self.entries[text] = {}
            for dots, texts in self._shapes.get(len(text), {}).items():
                texts.setdefault(_with_dots_at(text, dots), []).append(text)
        self.entries[text][value] = None

    def matching(self, pattern: str) -> list[dict[T, None]]:
        """Return the values of each text that the pattern covers."""
        if not is_simple(pattern):
            return self.searching(f"^(?:{pattern})$", literal_prefix(pattern))
        if "." in pattern:
            texts = self._texts_by_dotted_form(pattern).get(pattern, [])
        else:
            texts = [pattern] if pattern in self.entries else []
        return [self.entries[text] for text in texts]

    def searching(self, expression: str, prefix: str) -> list[dict[T, None]]:
        """Return the values of each text in which the expression is found. Those all start with `prefix`."""
        are_few = len(list(islice(self._starting_with(prefix), _FEW + 1))) <= _FEW
        one_by_one = are_few or re.search(_NOT_BY_LINE, expression)
        texts = self._starting_with(prefix) if one_by_one else self._lines_with(expression)
        return [self.entries[text] for text in texts if compiled(expression).search(text)]

    def _lines_with(self, expression: str) -> list[str]:
        """Return at least the texts in which the expression is found, by one search over all of them."""
        if self._lines is None:
            self._lines = "".join(f"{text}\n" for text in self._sorted if "\n" not in text).encode()
            self._multiline = [text for text in self._sorted if "\n" in text]
        lines, found = self._lines, dict.fromkeys(self._multiline)
        for match in compiled(f"(?m){expression}", by_line=True).finditer(lines):
            if (end := lines.find(b"\n", match.end())) >= 0:
                found[lines[lines.rfind(b"\n", 0, end) + 1 : end].decode()] = None
        return list(found)

    def _starting_with(self, prefix: str) -> Iterator[str]:
        from bisect import bisect_left

        if len(self._sorted) != len(self.entries):
            self._sorted += islice(self.entries, len(self._sorted), None)
            self._sorted.sort()
            self._lines = None
        for index in range(bisect_left(self._sorted, prefix), len(self._sorted)):
            if not self._sorted[index].startswith(prefix):
                return
            yield self._sorted[index]

    def _texts_by_dotted_form(self, pattern: str) -> dict[str, list[str]]:
        """Return the texts of the pattern's length, by how they read with dots where it has its own."""
        dots = tuple(index for index, character in enumerate(pattern) if character == ".")
        shapes = self._shapes.setdefault(len(pattern), {})
        if dots not in shapes:
            shapes[dots] = {}
            for text in self.entries:
                if len(text) == len(pattern):
                    shapes[dots].setdefault(_with_dots_at(text, dots), []).append(text)
        return shapes[dots]


def _with_dots_at(text: str, dots: tuple[int, ...]) -> str:
    for index in dots:
        text = f"{text[:index]}.{text[index + 1 :]}"
    return text
