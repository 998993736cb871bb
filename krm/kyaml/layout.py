"""Where each node of a YAML text begins and ends, kept from the one parse that also reads its data.

layout = Layout(source)
node = layout.roots[0].node.children()[1]
layout.text[node.start : node.end]
"""

import re
from bisect import bisect_left
from itertools import chain, tee
from typing import Any, NamedTuple

from ruamel.yaml import events

from krm.kyaml.parsing import NextEvent, parse
from krm.kyaml.reader import compose
from krm.kyaml.source import Place, Source

_STARTS = frozenset((events.MappingStartEvent, events.SequenceStartEvent))
_ENDS = frozenset((events.MappingEndEvent, events.SequenceEndEvent))
_KEEPS_BLANK_LINES = re.compile(r"([&!]\S*\s+)*[|>]\d?\+").match


class Root(NamedTuple):
    """A document that is not empty. `start` is where its `---` stands, if it has one."""

    node: "Node"
    start: int


class Layout:
    """`documents` is what `read_documents` gives. It must stay as it is: edit a copy."""

    def __init__(self, source: Source) -> None:
        self.documents, self.events = parse(source, lambda next_event: _recorded(source, next_event))
        self.text = source.text
        # By the index of the event that starts a map or list, that of the event that ends it.
        self.closing: dict[int, int] = {}
        # The indexes of the events that have an anchor or are an alias.
        self.linked: list[int] = []
        starts = self._index_events()
        self.roots = [
            Root(Node(self, starts[at.document] + 1), self.events[starts[at.document]].start_mark.index)
            for _, at in self.documents
        ]

    def _index_events(self) -> list[int]:
        """Fill the tables. Gives the index of each event that starts a document."""
        documents: list[int] = []
        opened: list[int] = []
        for index, event in enumerate(self.events[1:-1], 1):
            kind = type(event)
            if kind in _ENDS:
                self.closing[opened.pop()] = index
            elif kind is events.DocumentStartEvent:
                documents.append(index)
            elif kind is not events.DocumentEndEvent:
                if kind in _STARTS:
                    opened.append(index)
                if event.anchor is not None:
                    self.linked.append(index)
        return documents


def _recorded(source: Source, next_event: NextEvent) -> tuple[list[tuple[Any, Place]], list[Any]]:
    live, recorded = tee(iter(next_event, None))
    return compose(source, chain(live, [None]).__next__), list(recorded)


class Node:
    """A scalar, an alias, a map or a list. `start` includes its anchor and tag."""

    __slots__ = ("_event", "_first", "_last", "_layout", "start")

    def __init__(self, layout: Layout, first: int) -> None:
        self._layout = layout
        self._first = first
        self._last = layout.closing.get(first, first)
        self._event = layout.events[first]
        self.start: int = self._event.start_mark.index

    @property
    def end(self) -> int:
        """The end of the node's last value or bracket, before any line break."""
        token, text = self._last_token(), self._layout.text
        start: int = token.start_mark.index
        end: int = token.end_mark.index
        if _style(token) not in ("|", ">"):
            return end
        if _KEEPS_BLANK_LINES(text, start):
            return start + len(text[start:end].rstrip(" ").removesuffix("\n").removesuffix("\r"))
        return start + len(text[start:end].rstrip(" \r\n"))

    @property
    def anchor(self) -> str | None:
        """The name that the node defines or, if it is an alias, uses."""
        name: str | None = self._event.anchor
        return name

    @property
    def style(self) -> str:
        """A scalar's opening quote or block indicator."""
        return _style(self._event)

    @property
    def is_alias(self) -> bool:
        return type(self._event) is events.AliasEvent

    @property
    def is_flow(self) -> bool:
        return self._last > self._first and bool(self._event.flow_style)

    @property
    def is_block(self) -> bool:
        return self._last > self._first and not self._event.flow_style

    @property
    def is_merge_key(self) -> bool:
        return getattr(self._event, "value", None) == "<<" and not self.style and self.anchor is None

    @property
    def has_links(self) -> bool:
        """Whether there is an anchor or an alias in or on the node."""
        linked = self._layout.linked
        return bool(linked) and bisect_left(linked, self._first) < bisect_left(linked, self._last + 1)

    @property
    def is_sealed(self) -> bool:
        """Whether it is a map or list whose meaning no text around it can change."""
        if self._last == self._first or self._event.ctag is not None or self.has_links:
            return False
        token = self._last_token()
        return _has_text(token) and _style(token) not in ("|", ">")

    def children(self) -> list["Node"]:
        """A list's elements, or a map's keys and values in turn."""
        found, index = [], self._first + 1
        while index < self._last:
            found.append(Node(self._layout, index))
            index = found[-1]._last + 1
        return found

    def _last_token(self) -> Any:
        all_events, index = self._layout.events, self._last
        while type(all_events[index]) in _ENDS and not _has_text(all_events[index]):
            index -= 1
        return all_events[index]


def _has_text(event: Any) -> bool:
    return bool(event.end_mark.index > event.start_mark.index)


def _style(event: Any) -> str:
    return getattr(event, "style", None) or ""
