"""Find the strings of an object that substitution can change."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.scalars import text_of

_NAME = re.compile(r"\$\$|\$\{#?(\w+)")


class Template(NamedTuple):
    path: Path
    text: str
    is_key: bool = False

    @property
    def names(self) -> list[str]:
        return variable_names(self.text)


def variable_names(text: str) -> list[str]:
    return [name for name in _NAME.findall(text) if name]


def templates_in(node: Any, path: Path = ()) -> Iterator[Template]:
    for key, value in node.items() if type(node) is dict else enumerate(node):
        part = text_of(key) if type(node) is dict else key
        if isinstance(key, str) and "$" in key:
            yield Template((*path, part), key, is_key=True)
        if type(value) in (dict, list):
            yield from templates_in(value, (*path, part))
        elif isinstance(value, str) and "$" in value:
            yield Template((*path, part), value)
