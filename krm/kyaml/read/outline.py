"""Find the line and column of a `Place`, by parsing its source again when a message needs it."""

from contextlib import suppress
from typing import Any

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import NamedIndex, Place, Position, Source
from krm.kyaml.read import events
from krm.kyaml.read.parsing import NextEvent, parse


class Outline:
    """Where a node starts (for a map's entry, where its key does), and the same for its children."""

    __slots__ = ("block_line", "children", "column", "line", "text")

    def __init__(self, mark: Any) -> None:
        self.line: int = mark.line + 1
        self.column: int = mark.column + 1
        self.block_line = 0  # for a `|` scalar, the line of that indicator
        self.text = ""  # of a scalar
        self.children: dict[str | int, Outline] = {}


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


def position_of(place: Place, source: Source) -> Position | None:
    outline = None if place.mark else _find(place)
    line, column = place.mark or ((outline.line, outline.column) if outline else (1, 1))
    if source.inside is None:
        return Position(source.name, line, column)
    host = _find(source.inside)
    host_source = source.inside.source
    if not (host and host.block_line and host_source):
        return source.inside.position()
    # The lines of a `|` block are lines of its file, indented.
    host_line = line_of(host_source, host.block_line + line)
    indent = max(len(host_line) - len(line_of(source, line)), 0)
    return Place(host_source, mark=(host.block_line + line, column + indent)).position()


def line_of(source: Source, line: int) -> str:
    lines = source.text.split("\n", line)
    return lines[line - 1].removesuffix("\r") if line <= len(lines) else ""


def _find(place: Place) -> Outline | None:
    if place.source is None or place.document >= len(place.source.outlines):
        return None
    outline = place.source.outlines[place.document]
    for part in place.path:
        if isinstance(part, NamedIndex):
            part = _index_by_name(outline, part)
        if part not in outline.children:
            break
        outline = outline.children[part]
    return outline


def _index_by_name(elements: Outline, wanted: NamedIndex) -> str | int:
    """Return the index of the element with that name, or -1. Names may repeat, so `wanted` is tried first."""
    for index in (wanted, *elements.children):
        element = elements.children.get(index)
        if element and "name" in element.children and element.children["name"].text == wanted.name:
            return index
    return -1
