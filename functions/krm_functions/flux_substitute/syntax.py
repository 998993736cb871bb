"""Parse the `${...}` references in a text, with the grammar of Flux's envsubst."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from krm.base.lazy_patterns import lazy_pattern

DEFAULTS = (":=", ":-", ":?", ":+", "=")
LENGTH = "length"
_DEEPEST = 100

# Nothing follows the repeats, so a match never backtracks into them.
_TEXT = lazy_pattern(r"(?:[^$]+|\$\$|\$(?!\{))+")
# Flux's scanner loses its place if a ":" is followed by anything but ASCII.
_HEAD = lazy_pattern(r"#(\w+)|(\w+)(:[-=?+]|:(?=[\0-\x7f])|=|[,^]{1,2}|/[/#%]?|##?|%%?|)")
_UP_TO_BRACE = lazy_pattern(r"(?:[^$}]+|\$(?!\{))+")
_UP_TO_COLON = lazy_pattern(r"(?:[^$}:]+|\$(?!\{))+")
_SEARCHED = lazy_pattern(r"(?:[^$\\/]+|\$\$|\\[\\/]?|\$(?!\{))+")
_REPLACEMENT = lazy_pattern(r"(?:[^$\\}]+|\$\$|\\[\\/]?|\$(?!\{))+")
_ESCAPE = lazy_pattern(r"\$(\$)|\\([\\/])")
_REST_OF_NAME = lazy_pattern(r"[-.][-.\w]*[}:=]")
_COLONS, _SLASHES, _CLOSE = lazy_pattern(":+"), lazy_pattern("/+"), lazy_pattern("}")


class SubstitutionError(Exception):
    """A malformed or oversized reference. The message never quotes the text, which may be a Secret's."""


class VariableNameError(SubstitutionError):
    """A reference such as `${client-id}` or `${app.name}`."""


class Reference(NamedTuple):
    name: str
    operator: str
    operands: list["str | Reference"]
    text: str


@lru_cache(maxsize=4096)
def parse(text: str) -> Sequence[str | Reference]:
    parser = _Parser(text)
    parts: list[str | Reference] = []
    while parser.position < len(text):
        literal = parser.accept(_TEXT)
        parts.append(literal[0].replace("$$", "$") if literal else parser.reference(1))
    return parts


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0

    def accept(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.position):
            self.position = match.end()
        return match

    def expect(self, pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        if match := self.accept(pattern):
            return match
        raise SubstitutionError(f'"${{" begins a reference that lacks {wanted}')

    def is_at(self, text: str) -> bool:
        return self.text.startswith(text, self.position)

    def reference(self, depth: int) -> Reference:
        if depth > _DEEPEST:
            raise SubstitutionError(f"references are nested more than {_DEEPEST} deep")
        start = self.position
        self.position += len("${")
        measured, name, operator = self.expect(_HEAD, "a variable's name").groups()
        operands = [] if measured else self.operands(operator, depth)
        if not operator and (rest := _REST_OF_NAME.match(self.text, self.position)):
            raise VariableNameError(f'"{rest[0][0]}" cannot be in the name of a variable')
        self.expect(_CLOSE, 'a known operator or its "}"')
        return Reference(
            measured or name, LENGTH if measured else operator, operands, self.text[start : self.position]
        )

    def operands(self, operator: str, depth: int) -> list[str | Reference]:
        operands = []
        if operator in DEFAULTS:
            while not self.is_at("}"):
                operands.append(self.operand(_UP_TO_BRACE, depth))
        elif operator == ":":
            operands.append(self.operand(_UP_TO_COLON, depth))
            if self.accept(_COLONS):
                operands.append(self.operand(_UP_TO_BRACE, depth))
        elif operator.startswith("/"):
            operands.append(self.operand(_SEARCHED, depth))
            self.expect(_SLASHES, 'the "/" before its replacement')
            if not self.is_at("}"):
                operands.append(self.operand(_REPLACEMENT, depth))
        elif operator.startswith(("#", "%")):
            operands.append(self.operand(_UP_TO_BRACE, depth))
        return operands

    def operand(self, pattern: re.Pattern[str], depth: int) -> str | Reference:
        if self.is_at("${"):
            return self.reference(depth + 1)
        text = self.expect(pattern, 'an operand or its "}"')[0]
        return _ESCAPE.sub(r"\1\2", text) if pattern in (_SEARCHED, _REPLACEMENT) else text
