"""Where each node of a YAML text begins and ends, kept from the one parse that also reads its data.

layout = Layout(source)
node = layout.roots[0].node.children()[1]
layout.text[node.start : node.end]
"""

import re
from bisect import bisect_left
from typing import NamedTuple

from krm.base.source import Source
from krm.kyaml.edit.recording import END, Event, Recorder
from krm.kyaml.read.reader import read_documents
from krm.kyaml.read.tokens import ALIAS

_KEEPS_BLANK_LINES = re.compile(r"([&!]\S*\s+)*[|>]\d?\+").match


class Root(NamedTuple):
    """A document that is not empty. `start` is where its `---` stands, if it has one."""

    node: "Node"
    start: int


class Layout:
    """A text with its data and the place of each node. `documents` must stay as it is: edit a copy."""

    def __init__(self, source: Source) -> None:
        self.record = Recorder()
        self.documents = read_documents(source, self.record)
        self.text = source.text
        starts = (self.record.documents[at.document] for _, at in self.documents)
        self.roots = [Root(Node(self, first), start) for first, start in starts]

    @classmethod
    def of_text(cls, text: str) -> "Layout":
        return cls(Source("", text.encode()))


class Node:
    """A scalar, an alias, a map or a list. `start` includes its anchor and tag."""

    __slots__ = ("_event", "_first", "_known_last_token", "_last", "_layout", "start")

    def __init__(self, layout: Layout, first: int) -> None:
        self._layout = layout
        self._first = first
        self._last = layout.record.closing.get(first, first)
        self._event = Event(*layout.record.events[first])
        self._known_last_token = self._event if self._last == first else None
        self.start = self._event.start

    @property
    def end(self) -> int:
        """Return the end of the node's last value or bracket, before any line break."""
        token, text = self._last_token(), self._layout.text
        start, end = token.start, token.end
        if token.style not in ("|", ">"):
            return end
        if _KEEPS_BLANK_LINES(text, start):
            return start + len(text[start:end].rstrip(" ").removesuffix("\n").removesuffix("\r"))
        return start + len(text[start:end].rstrip(" \r\n"))

    @property
    def anchor(self) -> str | None:
        """Return the name that the node defines or, if it is an alias, refers to."""
        return self._event.anchor

    @property
    def style(self) -> str:
        """Return a scalar's opening quote or block indicator, or "" if it has none."""
        return self._event.style or ""

    @property
    def is_alias(self) -> bool:
        return self._event.kind is ALIAS

    @property
    def is_flow(self) -> bool:
        return self._event.is_flow

    @property
    def is_block(self) -> bool:
        return self._last > self._first and not self._event.is_flow

    @property
    def is_merge_key(self) -> bool:
        return self._event.text == "<<" and not self.style and self.anchor is None

    @property
    def has_links(self) -> bool:
        """Return whether there is an anchor or an alias in or on the node."""
        linked = self._layout.record.linked
        return bool(linked) and bisect_left(linked, self._first) < bisect_left(linked, self._last + 1)

    @property
    def is_sealed(self) -> bool:
        """Return whether the node is a map or list whose meaning no text around it can change."""
        if self._last == self._first or self._event.tag is not None or self.has_links:
            return False
        token = self._last_token()
        return token.end > token.start and token.style not in ("|", ">")

    def children(self) -> list["Node"]:
        """Return a list's elements, or a map's keys and values in turn."""
        found, index = [], self._first + 1
        while index < self._last:
            found.append(Node(self._layout, index))
            index = found[-1]._last + 1
        return found

    def _last_token(self) -> Event:
        """Return the node's last event that covers text. The end of a block covers none."""
        if self._known_last_token is None:
            events, index = self._layout.record.events, self._last
            while (event := Event(*events[index])).kind is END and event.start == event.end:
                index -= 1
            self._known_last_token = event
        return self._known_last_token
