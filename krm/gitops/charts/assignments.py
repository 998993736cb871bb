"""The syntax of `helm --set`: `a.b[0]=1,c={x,y}`. No message quotes the text, which may be a Secret's."""

import re
from collections.abc import Iterator
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place
from krm.kyaml.nodes import Map

_HIGHEST_INDEX = 65536
_DEEPEST = 30
_WORDS = {"true": True, "false": False, "null": None}
_NAME = re.compile(r"(?:\\.|[^\\=\[,.])*", re.DOTALL)
_INDEX = re.compile(r"\[([0-9]{1,9})\]")
_VALUE = re.compile(r"(?:\\.|[^\\,])*", re.DOTALL)
_ELEMENT = re.compile(r"(?:\\.|[^\\,}])*", re.DOTALL)


class SetInteger(int):
    """Templates see a number from `--set` as an integer, and one from a file as a float."""


def parse_assignments(text: str, at: Place, *, as_string: bool) -> Iterator[tuple[Path, Any]]:
    scanner = _Scanner(text, at, as_string)
    while scanner.position < len(text):
        yield scanner.path(), scanner.value()
        scanner.skip(",")


def assign(data: Map, path: Path, value: Any, at: Place) -> None:
    """Write in place, and make the maps and lists on the way."""
    node: Any = data
    for part, following in zip(path, (*path[1:], None), strict=True):
        if isinstance(part, int):
            node += [None] * (part + 1 - len(node))
        if following is None:
            node[part] = value
            return
        wanted = list if isinstance(following, int) else dict
        present = node[part] if isinstance(part, int) else node.get(part)
        if present is None or (isinstance(part, int) and wanted is dict and type(present) is not dict):
            node[part] = wanted()
        elif type(present) is not wanted:
            message = f"the path runs through a value that is not a {'list' if wanted is list else 'map'}"
            raise InputError("helm-values", message, at)
        node = node[part]


def format_assignment(path: Path, number: int) -> str:
    steps = (f"[{p}]" if isinstance(p, int) else "." + re.sub(r"([\\=\[,.])", r"\\\1", p) for p in path)
    return f"{''.join(steps)[1:]}={number}"


class _Scanner:
    def __init__(self, text: str, at: Place, as_string: bool) -> None:
        self.text = text
        self.at = at
        self.as_string = as_string
        self.position = 0

    def skip(self, character: str) -> bool:
        is_next = self.text.startswith(character, self.position)
        self.position += is_next
        return is_next

    def path(self) -> Path:
        path: list[str | int] = []
        while not path or self.skip("."):
            path.append(self._unescaped(_NAME))
            while match := _INDEX.match(self.text, self.position):
                path.append(int(match[1]))
                self.position = match.end()
        if "" in path or not self.skip("="):
            help = "a comma starts another assignment; write \\, for a comma in a value"
            raise InputError("helm-values", "helm --set expects path=value here", self.at, help)
        if len(path) > _DEEPEST or any(isinstance(part, int) and part > _HIGHEST_INDEX for part in path):
            message = f"helm --set takes at most {_DEEPEST} levels, and indexes up to {_HIGHEST_INDEX}"
            raise InputError("helm-values", message, self.at)
        return tuple(path)

    def value(self) -> Any:
        if not self.skip("{"):
            value = self._typed(self._unescaped(_VALUE))
            self.skip("\\")  # a last one escapes nothing
            return value
        elements = [self._typed(self._unescaped(_ELEMENT))]
        while self.skip(","):
            elements.append(self._typed(self._unescaped(_ELEMENT)))
        if not self.skip("}"):
            raise InputError("helm-values", 'a list for helm --set must end with "}"', self.at)
        return elements

    def _unescaped(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.position)
        assert match  # each pattern matches the empty text
        self.position = match.end()
        return re.sub(r"\\(.)", r"\1", match[0], flags=re.DOTALL)

    def _typed(self, text: str) -> Any:
        if self.as_string:
            return text
        if re.fullmatch(r"0|[1-9][0-9]{0,18}|[-+][0-9]{1,19}", text) and -(2**63) <= int(text) < 2**63:
            return SetInteger(text)
        return _WORDS.get(text.lower(), text)
