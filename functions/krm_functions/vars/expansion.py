"""The syntax of `$(NAME)`."""

import math
import re
from decimal import Decimal
from typing import Any

from krm.kyaml.scalars import format_float, is_guessed, parse_plain, tag_of, text_of, value_of
from krm.model.resources.field_errors import wrong_type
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
                if not (isinstance(element, str) or is_guessed(element)):
                    raise wrong_type(resource, [key], element, "a list of strings")
            parent[key] = [self.expand(element) for element in node]
        elif type(node) is dict:
            parent[key] = {name: self.expand(value) for name, value in node.items()}
        else:
            parent[key] = self.expand(node)

    def expand(self, node: Any) -> Any:
        if not isinstance(node, str):
            return node.text if is_guessed(node) else node
        text = _REFERENCE.sub(self._replacement, str(node))
        if "$$" in node:
            self.unescaped.add(text)
        whole = _REFERENCE.fullmatch(node)
        # A field that is just one reference takes the type of the value.
        value = self.values.get(whole[1]) if whole else None
        if tag_of(value) == "float" and math.isfinite(value_of(value)):
            text = f"{Decimal(repr(value_of(value))).normalize():f}"
        return parse_plain(text) if tag_of(value) in ("int", "float", "bool") else text

    def _replacement(self, match: re.Match[str]) -> str:
        if match[1] is None:
            return "$"
        self.used.add(match[1])
        value = self.values.get(match[1], {})
        if type(value) in (dict, list):
            return match[0]
        if tag_of(value) == "float" and math.isfinite(value_of(value)):
            return format_float(value_of(value))
        return text_of(value_of(value) if tag_of(value) == "bool" else value)
