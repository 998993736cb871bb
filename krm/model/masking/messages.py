"""Mask a diagnostic. Its place counts too: the text that it points at may never have become a Secret."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import Any

from krm.base.source import Path, Place, Source
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.read.reader import documents_if_yaml
from krm.kyaml.scalars import text_of
from krm.model.masking import shapes
from krm.model.masking.fields import Field, Role, field_at, secret_fields
from krm.model.masking.known import KnownValues, known_values, values_in_secrets
from krm.model.masking.masks import mask_text
from krm.model.masking.notes import mentions_secret
from krm.model.masking.search import Search
from krm.model.masking.texts import credential_spans

_FILE_NAME = re.compile(r"[\w./@-]*\.[A-Za-z]{1,10}|[a-z._-]*(?:/[a-z0-9._-]+)+|id_\w+")
_VARIABLE_NAME = re.compile(r"[A-Z0-9]+|\w*_\w*")
_MOST_WORDS = 20


def mask_message(texts: list[str], at: Place | None, body: Any = None, field: Path = ()) -> list[str]:
    """Return the texts of one diagnostic, masked. It is about the `field` of `body`, and points to `at`."""
    nearby = Search()
    for value in [*(_values_at(body, field) if field else ()), *_values_written_at(at)][:_MOST_WORDS]:
        # What reads as a variable in a value may be a part of a password.
        variables = filterfalse(_VARIABLE_NAME.fullmatch, re.findall(r"\$[{(](\w+)", value))
        for part in (*((value, *variables) if shapes.is_telling(value) else ()), *shapes.random_runs(value)):
            nearby.add(part, as_word=True)
    return [mask_text(text, nearby.spans(text)) for text in texts]


def _values_written_at(at: Place | None) -> Iterator[str]:
    while at and at.source:
        if mentions_secret(at.source):
            document = _documents(at.source, known_values()).get(at.document)
            yield from _values_at(document, at.path) if at.path and not at.mark else ()
        at = at.source.inside


@lru_cache(maxsize=256)
def _documents(source: Source, known: KnownValues) -> dict[int, Any]:
    """Return a file's documents by number, and learn the Secrets in them."""
    documents = {at.document: document for document, at in documents_if_yaml(source)}
    known.learn(value for document in documents.values() for value in values_in_secrets(document))
    return documents


def _values_at(document: Any, path: Path) -> Iterator[str]:
    """Yield the secret values in the field that a diagnostic is about."""
    node, field = dig(document, *path), field_at(document, path)
    yield from (value for _, value in secret_fields(node, field))
    if path and field_at(document, path[:-1]).key_holds_credential(dig(document, *path[:-1]), path[-1]):
        yield text_of(path[-1])
    elif field.role is Role.SECRET_GENERATOR and field.key in ("files", "envs", "env"):
        for entry in (text_of(each) for _, each in leaves(node)):  # a literal under the wrong key
            _, equals, file = entry.partition("=")
            if not _FILE_NAME.fullmatch(file or entry):
                yield from [file] if equals else shapes.random_runs(entry)
    elif type(node) not in (dict, list) and field.role is not Role.SECRET:
        yield from _credentials_in(text_of(node), field)


@lru_cache(maxsize=256)
def _credentials_in(text: str, field: Field) -> list[str]:
    whole = [text] if field.holds_credential(text) else []
    return whole + [text[start:end] for start, end in credential_spans(text, field.name)]
