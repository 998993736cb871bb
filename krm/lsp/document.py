"""One file's text: the editor's positions in it, and the YAML node at each."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lsprotocol import types

from krm.base.errors import InputError
from krm.base.source import Outline, Path, Position, Source
from krm.gitops.charts.templates.actions import with_actions_blanked
from krm.kyaml.read.outline import outline_documents
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display

# The codec and the size of the unit in which the editor counts columns.
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_CONTENT = re.compile(r"[^\r\n]*?(?=[ \t]+#|[ \t]*(?:[\r\n]|\Z))")
_VARIABLE = re.compile(r"\$\$|\$\{#?([A-Za-z_]\w*)[^${}]*\}?")
_CHART_VALUE = re.compile(r"\.Values((?:\.\w+)+)")
_LINE_END = re.compile(r"[\r\n]|\Z")
_INDENT = re.compile(r"[ \t]*(?:-[ \t]+)*")
FILLER = "…"
"""Stands in a node's text for each character of a template's action."""


class Node(NamedTuple):
    document: int
    path: Path
    text: str
    """Empty unless it is a scalar."""
    start: int
    """The offset of its key, if it has one."""


class Document:
    def __init__(self, path: str, encoding: str = "utf-16", data: bytes | None = None) -> None:
        """`encoding` is the protocol's `positionEncoding`. A file that cannot be read counts as empty."""
        self.path, self.text, self.source = path, "", Source(path, b"")
        with suppress(InputError):
            source = read_file(path) if data is None else Source(display(path), data)
            self.text, self.source = source.text, source
        self._codec, self._unit = _CODECS[encoding]
        self._lines = _line_starts(self.text, r"\r\n?|\n")
        self._yaml_lines = _line_starts(self.text, r"\r\n?|[\n\x85\u2028\u2029]")

    def offset_of(self, position: Position | Outline) -> int:
        line = self._yaml_lines[min(position.line, len(self._yaml_lines)) - 1]
        return min(line + position.column - 1, len(self.text))

    def offset_at(self, cursor: types.Position) -> int:
        if cursor.line >= len(self._lines):
            return len(self.text)
        start = self._lines[cursor.line]
        line = self.text[start : self._line_end(start)].encode(self._codec, "replace")
        return start + len(line[: cursor.character * self._unit].decode(self._codec, "ignore"))

    def range(self, start: int, end: int | None = None) -> types.Range:
        """Return the range between two offsets. By default it ends with the line, or before its comment."""
        if end is None:
            content = _CONTENT.match(self.text, start)
            end = content.end() if content else start
        return types.Range(self._position(start), self._position(end))

    def with_text(self, place: types.Range, text: str) -> str:
        return self.text[: self.offset_at(place.start)] + text + self.text[self.offset_at(place.end) :]

    def edit_to(self, text: str) -> types.TextEdit:
        """Return the edit that gives this text, with only the lines from the first to the last change."""
        from rapidfuzz.distance import Postfix, Prefix

        start = self.text.rfind("\n", 0, Prefix.similarity(self.text, text)) + 1
        same_end = text[len(text) - Postfix.similarity(self.text[start:], text[start:]) :]
        kept = len(same_end.partition("\n")[2])
        return types.TextEdit(self.range(start, len(self.text) - kept), text[start : len(text) - kept])

    @cached_property
    def is_template(self) -> bool:
        chart, folder, _ = self.path.rpartition("/templates/")
        return bool(folder) and os.path.isfile(f"{chart}/Chart.yaml")

    @cached_property
    def nodes(self) -> list[Node]:
        """Every node, in the order of the text."""

        def below(outline: Outline, document: int, path: Path) -> Iterator[Node]:
            yield Node(document, path, outline.text, self.offset_of(outline))
            for key, child in outline.children.items():
                yield from below(child, document, (*path, key))

        source = self.source
        if self.is_template:
            source = Source(source.name, with_actions_blanked(self.text, FILLER).encode(errors="replace"))
        outlines = enumerate(outline_documents(source))
        return [node for number, outline in outlines for node in below(outline, number, ())]

    def node_at(self, offset: int) -> Node | None:
        """Return the innermost node at an offset, or None on a line with nothing but a comment."""
        start = self._line_start(offset)
        indent = _INDENT.match(self.text, start)
        first = indent.end() if indent else offset
        if self.text[first : first + 1] in "#\r\n" or self.text.startswith("---", first):
            return None
        node = next((each for each in reversed(self.nodes) if each.start <= max(offset, first)), None)
        return None if node and self.is_template and node.start < start else node

    def text_at(self, document: int, path: Path) -> str:
        return next((each.text for each in self.nodes if (each.document, each.path) == (document, path)), "")

    def children(self, node: Node, path: Path) -> list[Node]:
        """Return the nodes directly below a path in a node's document."""
        same_document = (each for each in self.nodes if each.document == node.document)
        return [each for each in same_document if each.path and each.path[:-1] == path]

    def variable_at(self, offset: int) -> str:
        """Return the name of the `${variable}` at an offset, or ""."""
        return self._name_at(_VARIABLE, offset)

    def chart_value_at(self, offset: int) -> Path:
        """Return the keys that follow `.Values` at an offset of a template."""
        return tuple(self._name_at(_CHART_VALUE, offset).split(".")[1:]) if self.is_template else ()

    def extents(self, start: int) -> Iterator[tuple[int, int]]:
        """Yield the start and end of the node at an offset, and then of each node around it."""
        yield start, self.end_of(start)
        if own := self.node_at(start):
            same_document = [each for each in self.nodes if each.document == own.document]
            for each in reversed(same_document):
                if each.path == own.path[: len(each.path)]:
                    yield each.start, self.end_of(each.start)

    def end_of(self, start: int) -> int:
        """Return where the outermost node ends that starts at an offset, or else the one that holds it."""
        own = next((each for each in self.nodes if each.start == start), None) or self.node_at(start)
        later = (each for each in self.nodes if each.start > start)
        outside = (each.start for each in later if not own or len(each.path) <= len(own.path))
        return next(outside, len(self.text))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._lines, offset) - 1
        before = self.text[self._lines[line] : offset].encode(self._codec, "replace")
        return types.Position(line, len(before) // self._unit)

    def _name_at(self, pattern: re.Pattern[str], offset: int) -> str:
        start = self._line_start(offset)
        found = pattern.finditer(self.text, start, self._line_end(start))
        return next((each[1] for each in found if each[1] and each.start() <= offset < each.end()), "")

    def _line_start(self, offset: int) -> int:
        return self._lines[bisect_right(self._lines, offset) - 1]

    def _line_end(self, start: int) -> int:
        found = _LINE_END.search(self.text, start)
        return found.start() if found else len(self.text)


def _line_starts(text: str, line_break: str) -> list[int]:
    return [0, *(each.end() for each in re.finditer(line_break, text))]
