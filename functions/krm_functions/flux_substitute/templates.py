"""Find the strings of an object that substitution can change."""

import re
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.nodes import Map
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


def templates_in(body: Map) -> list[Template]:
    found: list[Template] = []
    _collect(body, (), found)
    return found


def _collect(node: Any, path: Path, found: list[Template]) -> None:
    is_map = type(node) is dict
    for key, value in node.items() if is_map else enumerate(node):
        if is_map:
            key = key if type(key) is str else text_of(key)
            if "$" in key:
                found.append(Template((*path, key), str(key), is_key=True))
        if type(value) is dict or type(value) is list:
            _collect(value, (*path, key), found)
        elif isinstance(value, str) and "$" in value:
            found.append(Template((*path, key), value))
