"""Mask the values of Secrets in what is about to be shown.

In a message a value becomes `***`. In a resource it becomes `<secret 1>`, `<secret 2>` and so on, with
equal numbers for equal values, so that a change still shows. Mask last, once all builds have run.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import is_null, text_of
from krm.kyaml.write.writer import format_canonical
from krm.model.masking import shapes
from krm.model.masking.fields import (
    Role,
    documents_in,
    embedded_secret,
    field_name,
    name_of,
    role_at,
    role_of,
)
from krm.model.masking.known import KnownValues, known_values
from krm.model.masking.search import Search, Span

MASK = "***"
_HOLDS_FIELDS = re.compile(r""":\s|["']:""")


def mask_text(text: str) -> str:
    """Return a message, or any other plain text, with `***` for each value."""
    return masked_spans(text, known_values().everywhere, lambda _: MASK)


def mask_data(data: Any) -> Any:
    """Return a report made of JSON's types, with `mask_text` applied to each string value in it."""
    if isinstance(data, dict):
        return {key: mask_data(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [mask_data(value) for value in data]
    return mask_text(data) if isinstance(data, str) else data


def mask_name(text: str) -> str:
    """Return a text that names a resource or a field, with the numbers that `mask_body` gives."""
    return _Masker(known_values()).text(text)


def mask_body(body: Any) -> Any:
    """Return a copy of a resource's body that is fit to be shown."""
    return _Masker(known_values()).node(body, Role.PUBLIC, "")


def mask_field(value: Any, bodies: Iterable[Any], path: Path) -> Any:
    """Return a copy of a value that is fit to be shown. It stands at `path` in one of the bodies."""
    bodies = list(bodies)
    role = max((role_at(body, path) for body in bodies), key=lambda role: role.value)
    parents = (dig(body, *path[:-1]) for body in bodies if path[-1:] == ("value",))
    names = [name_of(parent, "value", role) for parent in parents if type(parent) is dict]
    key = max(names, key=shapes.names_credential, default=field_name(path))
    return _Masker(known_values()).node(value, role, key)


def masked_spans(text: str, search: Search, mask: Callable[[str], str]) -> str:
    """Return the text with `mask(value)` in place of each value that the search finds."""
    return _replaced(text, search.spans(text), mask)


def _replaced(text: str, spans: Iterable[Span], mask: Callable[[str], str]) -> str:
    parts: list[str] = []
    position = 0
    for start, end in spans:
        parts += text[position:start], mask(text[start:end])
        position = end
    return "".join([*parts, text[position:]]) if parts else text


class _Masker:
    def __init__(self, known: KnownValues) -> None:
        self._known = known

    def node(self, node: Any, role: Role, key: str) -> Any:
        if type(node) is dict:
            return {
                self._key(name, child, role, key): self.node(
                    child, role_of(node, name, role), name_of(node, name, role)
                )
                for name, child in node.items()
            }
        if type(node) is list:
            return [self.node(element, role, key) for element in node]
        if is_null(node):
            return node
        text = text_of(node)
        may_be_input = role.is_input or (role is Role.PUBLIC and shapes.names_password(key))
        if role is Role.SECRET or (may_be_input and self._is_secret_input(key, text)):
            return self._number(text)
        masked = self._embedded(text, role, key) or self.text(text)
        if role is not Role.SCHEMA:
            masked = _replaced(masked, shapes.written_passwords(masked), self._number)
        if received := self._known.received.get(key):
            masked = self._received(masked, received)
        return node if masked == text else masked

    def text(self, text: str) -> str:
        return masked_spans(text, self._known.everywhere, self._number)

    def _key(self, key: Any, value: Any, role: Role, parent_key: str) -> Any:
        text = text_of(key)
        if role.is_input and (is_null(value) or value == "") and self._is_secret_input(parent_key, text):
            return self._number(text)  # `password: {hunter2}`
        if role is Role.SECRET and shapes.is_stray_key(text, "" if is_null(value) else text_of(value)):
            return self._number(text)
        masked = self.text(text)
        return key if masked == text else masked

    def _is_secret_input(self, key: str, text: str) -> bool:
        if not text or shapes.is_placeholder(text) or text.lower() in ("true", "false"):
            return False
        if key == "substitute":  # a slip has made one text of all the variables
            return True
        if shapes.names_password(key) or (shapes.names_credential(key) and shapes.is_distinctive(text)):
            return True
        forms = text.strip(), text.partition(" #")[0]  # pasted into YAML, it loses what reads as a comment
        return any(form in self._known.held and not shapes.is_trivial(form) for form in forms)

    def _embedded(self, text: str, role: Role, key: str) -> str | None:
        """Return a string that holds YAML with its secret fields masked, or None if it has none."""
        found = embedded_secret(text, role)
        if found is None and role.is_input and _HOLDS_FIELDS.search(text):
            found = documents_in(text)
        if isinstance(found, int):
            return f"{self.text(text[:found])} {self._number(text[found:])}"
        if not found or (masked := self.node(found, role, key)) == found:
            return None
        try:
            return format_canonical(masked)
        except InputError:
            return self._number(text)

    def _received(self, text: str, values: set[str]) -> str:
        if text.strip() in values:
            return self._number(text)
        long = [value for value in values if len(value) > 3 and not shapes.is_trivial(value)]

        def masked(word: re.Match[str]) -> str:
            is_copy = word[1] and (word[1] in values or any(value in word[1] for value in long))
            return self._number(word[1]) if is_copy else word[0]

        return re.sub(r"<secret \d+>|([A-Za-z0-9]+)", masked, text)

    def _number(self, text: str) -> str:
        numbers = self._known.numbers
        return f"<secret {numbers.setdefault(text, len(numbers) + 1)}>"
