"""Find the fields of a document that were written as aliases, which the reader has expanded."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from krm.base.source import Source
from krm.kyaml.nodes import Map
from krm.kyaml.read import events
from krm.kyaml.read.parsing import NextEvent, parse
from krm.kyaml.scalars import text_of

_ALIAS = "*"


class AliasedField(NamedTuple):
    path: tuple[str, ...]
    is_merged: bool  # it comes from `<<: *name`, not from `key: *name`


def aliased_fields(source: Source, document: Map) -> list[AliasedField]:
    """Return the fields that were written as aliases, except in lists. `document` is the source's first."""
    return list(_aliased(document, parse(source, _first_map), ()))


def _first_map(next_event: NextEvent) -> Any:
    start = next(e for e in iter(next_event, None) if isinstance(e, events.MappingStartEvent))
    return _written(start, next_event)


def _written(event: Any, next_event: NextEvent) -> Any:
    """Return a map as its keys and what is written under each, an alias as `_ALIAS`, and else None."""
    if not isinstance(event, events.CollectionStartEvent):
        return _ALIAS if isinstance(event, events.AliasEvent) else None
    is_map = isinstance(event, events.MappingStartEvent)
    fields = {}
    while not isinstance(entry := next_event(), events.CollectionEndEvent):
        _written(entry, next_event)
        if is_map:
            fields[getattr(entry, "value", None)] = _written(next_event(), next_event)
    return fields if is_map else None


def _aliased(node: Map, written: Map, path: tuple[str, ...]) -> Iterator[AliasedField]:
    for key, value in node.items():
        form = written.get(text_of(key), written.get("<<"))
        if form == _ALIAS:
            yield AliasedField((*path, key), is_merged=text_of(key) not in written)
        elif form and text_of(key) in written:
            yield from _aliased(value, form, (*path, key))
