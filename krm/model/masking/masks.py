"""Mask credentials in what is about to be shown. Mask last, once all builds have run."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path
from krm.base.spans import Span, replaced
from krm.kyaml.read.reader import collections_in
from krm.kyaml.scalars import is_null, text_of
from krm.kyaml.write.writer import format_canonical
from krm.model.masking import credentials, shapes
from krm.model.masking.fields import INPUT_ROLES, Field, Role, embedded_secret, field_at
from krm.model.masking.known import known_values
from krm.model.masking.texts import credential_spans

_HOLDS_FIELDS = re.compile(r""":\s|["']:""")


def mask_text(text: str, also: Iterable[Span] = ()) -> str:
    """Return a message, or any other plain text, with `***` for each value of a Secret."""
    return replaced(text, [*known_values().everywhere.spans(text), *also], lambda _: "***")


def mask_name(text: str) -> str:
    """Return a text that names a resource or a field, with the numbers that `mask_field` gives."""
    return replaced(text, known_values().everywhere.spans(text), known_values().numbered)


def mask_field(value: Any, bodies: Iterable[Any] = (None,), path: Path = ()) -> Any:
    """Return a copy of a body that is fit to be shown, or of the value at `path` in one of the bodies."""
    return Masker().node(value, max(field_at(body, path) for body in bodies))


def holds_secret_value(body: Any) -> bool:
    return bool(Masker(guesses=False).node(body) != body)


class Masker:
    """Masks bodies, and each value that they share only once. Use it while no build runs."""

    def __init__(self, *, guesses: bool = True) -> None:
        """Without `guesses`, only the values of Secrets are masked, and nothing by its name or look."""
        self._known = known_values()
        self._guesses = guesses
        self._mask = self._known.numbered  # equal values get equal numbers, so that a change still shows
        self._masked = cache(self._value)

    def node(self, node: Any, field: Field = Field()) -> Any:  # noqa: B008 (immutable)
        if type(node) is dict:
            return {self._key(node, key, field): self.node(node[key], field.child(node, key)) for key in node}
        if type(node) is list:
            return [self.node(each, field.element(node, index)) for index, each in enumerate(node)]
        return node if is_null(node) or (new := self._masked(text_of(node), field)) == text_of(node) else new

    def _key(self, parent: dict[Any, Any], key: Any, field: Field) -> Any:
        text, value = text_of(key), "" if is_null(parent[key]) else text_of(parent[key])
        is_stray = field.role is Role.SECRET and shapes.is_stray_key(text, value)
        if is_stray or (self._guesses and field.key_holds_credential(parent, key)):
            return self._mask(text)
        is_table = field.is_credential and field.role is not Role.SECRET  # `tokens: {TOKEN: its user}`
        if not (is_table or self._known.everywhere.spans(text)):
            return key
        return key if (masked := self._by_line(text, Field())) == text else masked

    def _value(self, text: str, field: Field) -> str:
        if field.role is Role.SECRET or self._is_masked_whole(text, field):
            return self._mask(text)
        by_line, by_field = self._by_line(text, field), self._embedded(text, field)
        # The first keeps the layout and the comments, but cannot see the keys above a line.
        return by_field if by_field and (by_line == text or self._embedded(by_line, field)) else by_line

    def _by_line(self, text: str, field: Field) -> str:
        spans = [*self._known.everywhere.spans(text), *self._known.received_spans(field, text)]
        if self._guesses and field.role is not Role.SCHEMA:
            spans += credential_spans(text, field.name)
        return replaced(text, spans, self._mask)

    def _is_masked_whole(self, text: str, field: Field) -> bool:
        if self._guesses and field.is_credential:
            return field.holds_credential(text)
        if field.role not in INPUT_ROLES or shapes.PLACEHOLDER.fullmatch(text):
            return False
        # A typo can make one text of all the variables. Pasted into YAML, a value loses its " #..." part.
        return field.key == "substitute" or any(map(self._known.holds, (text, text.partition(" #")[0])))

    def _embedded(self, text: str, field: Field) -> str | None:
        """Return a string that holds YAML with its fields masked, or None if no field needs it."""
        found = embedded_secret(text, field.role)
        if found is None and field.role is not Role.SCHEMA and _HOLDS_FIELDS.search(text):
            names = map(credentials.names_credential, set(re.findall(r"[\w.-]+", text)))
            if field.role in INPUT_ROLES or (self._guesses and any(names)):
                found = collections_in(text)
        if isinstance(found, int):
            return f"{self._by_line(text[:found], field)} {self._mask(text[found:])}"
        if not found or (masked := self.node(found, field)) == found:
            return None
        try:
            return format_canonical(masked)
        except InputError:
            return self._mask(text)
