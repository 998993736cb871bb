"""Declare where the variables go, for the masking of Secrets."""

import re
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from functools import lru_cache

from krm.base.source import Source, keys_in
from krm.kyaml.nodes import to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.model.masking.notes import Copy
from krm.sdk import InputError, Resource, ResourceList
from krm.sdk.common.flux_templates import Template, Templates
from krm.sdk.declaration.copies import is_secret_field, receiver

from .expansion import Expansion
from .rewriting import names_in
from .syntax import Reference, SubstitutionError, parse


def copied_values(items: ResourceList, values: Mapping[str, str], secrets: Set[str]) -> Iterator[Copy]:
    """Yield what each reference becomes. `secrets` are the variables that came from a Secret."""
    templates = Templates.of(items)
    for resource in items:
        for template in templates[resource]:
            # Only a Secret's value, a piece of a value or what lands in a Secret is worth a note.
            is_plain = _is_plain(template.text) and secrets.isdisjoint(names_in(template.text))
            if is_plain and "data" not in template.path and "stringData" not in template.path:
                continue
            with suppress(SubstitutionError):  # a reference may reach past the end of its string
                yield from _copies_in(resource, template, values, secrets)


@lru_cache(maxsize=4096)
def _is_plain(text: str) -> bool:
    """Return whether no reference has an operator."""
    return not re.search(r"\$\{(?!\w+\})", text)


def _copies_in(
    resource: Resource, template: Template, values: Mapping[str, str], secrets: Set[str]
) -> Iterator[Copy]:
    into_secret = is_secret_field(resource, keys_in(template.path))
    receivers = [receiver(resource, template.path)]
    for reference in _references(parse(template.text)):
        if not values.get(reference.name):
            continue
        original, is_secret = values[reference.name], reference.name in secrets
        if not (is_secret or into_secret or reference.operator):
            continue
        text = Expansion(reference.text, values).text if reference.operator else original
        keys = [reference.name, *receivers] if into_secret else receivers
        yield Copy(text, original=original, from_secret=is_secret, into_secret=into_secret, keys=keys)
        if is_secret and " #" in text:  # in a string without quotes, the rest becomes a comment
            yield Copy(text.partition(" #")[0].rstrip(), from_secret=True, keys=keys)
        if is_secret and template.text == reference.text:
            with suppress(InputError):  # Flux reads it as YAML, so it may lose quotes or become a map
                document, _ = read_document(Source("", text.encode(errors="replace")))
                yield Copy(to_yaml11_data(document), from_secret=True, keys=keys)


def _references(parts: Iterable[str | Reference]) -> Iterator[Reference]:
    for part in parts:
        if isinstance(part, Reference):
            yield part
            yield from _references(part.operands)
