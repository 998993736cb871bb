"""The syntax of `$(NAME)`."""

import re
from typing import Any

from krm.kyaml.model.scalars import format_number, parse_plain, tag_of, text_of, value_of
from krm.resources.fieldspec import wrong_type
from krm.sdk import Resource

_REFERENCE = re.compile(r"\$\$|\$\(([^)]*)\)")


class Expansion:
    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self.used: set[str] = set()
        # The texts in which an escaped `$$(NAME)` became `$(NAME)`, as it was meant to.
        self.unescaped: set[str] = set()

    def expand_field(self, resource: Resource, parent: Any, key: str) -> None:
        """Expand a string, or the strings directly in a list or a map."""
        node = parent[key]
        if type(node) is list:
            for element in node:
                if not isinstance(element, str):
                    raise wrong_type(resource, [key], element, "a list of strings")
            parent[key] = [self.expand(element) for element in node]
        elif type(node) is dict:
            parent[key] = {name: self.expand(value) for name, value in node.items()}
        else:
            parent[key] = self.expand(node)

    def expand(self, node: Any) -> Any:
        if not isinstance(node, str):
            return node
        text = _REFERENCE.sub(self._replacement, str(node))
        if "$$" in node:
            self.unescaped.add(text)
        whole = _REFERENCE.fullmatch(node)
        # A field that is just one reference takes the type of the value.
        is_typed = whole and tag_of(self.values.get(whole[1])) in ("int", "float", "bool")
        return parse_plain(text) if is_typed else text

    def _replacement(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return "$"
        self.used.add(match[1])
        value = self.values.get(match[1], {})
        if type(value) in (dict, list):
            return match[0]
        if tag_of(value) == "float":
            return format_number(value_of(value))
        return text_of(value_of(value) if tag_of(value) == "bool" else value)
