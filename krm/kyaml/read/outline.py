"""Find the line and column of each node of a source, by parsing it again when a message needs them."""

from contextlib import suppress
from typing import Any

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Outline, Source
from krm.kyaml.read import events
from krm.kyaml.read.parsing import NextEvent, parse


def outline_documents(source: Source) -> list[Outline]:
    documents: list[Outline] = []

    def consume(next_event: NextEvent) -> None:
        documents.clear()
        stream = iter(next_event, None)
        for event in stream:
            if isinstance(event, events.NodeEvent):
                documents.append(Outline(event.start_mark))
                _fill(documents[-1], event, stream, 0)

    with suppress(InputError, StopIteration):  # what came before a mistake still has its lines
        parse(source, consume)
    return documents


def _fill(outline: Outline, event: Any, stream: Any, depth: int) -> None:
    if depth > limits.NESTING_DEPTH:
        raise StopIteration
    if isinstance(event, events.ScalarEvent):
        outline.text = event.value
        outline.block_line = event.start_mark.line + 1 if event.style == "|" else 0
    if not isinstance(event, events.CollectionStartEvent):
        return
    while not isinstance(entry := next(stream), events.CollectionEndEvent):
        child = Outline(entry.start_mark)
        if isinstance(event, events.SequenceStartEvent):
            outline.children[len(outline.children)] = child
        else:
            _fill(Outline(entry.start_mark), entry, stream, depth + 1)
            outline.children[getattr(entry, "value", "")] = child
            entry = next(stream)
        _fill(child, entry, stream, depth + 1)
