"""A tokenizer that also keeps each event, with its place in the text."""

from typing import Any, NamedTuple

from krm.kyaml.read.tokens import ALIAS, LIST, MAP, SCALAR, Tokenizer

END = "end"


class Event(NamedTuple):
    kind: str  # a token's, or END for the end of a map or list
    start: int
    end: int
    anchor: str | None = None
    tag: str | None = None
    is_flow: bool = False
    style: str | None = None  # a scalar's quote or block indicator
    text: str | None = None


class Recorder(Tokenizer):
    """A tokenizer that keeps each `Event`, as a bare tuple, since most are never looked at."""

    def __init__(self) -> None:
        super().__init__()
        self.events: list[tuple[Any, ...]] = []
        # By the index of the event that starts a map or list, that of the event that ends it.
        self.closing: dict[int, int] = {}
        # The indexes of the events that have an anchor or are an alias.
        self.linked: list[int] = []
        # For each document, the index of its first event and where it starts in the text.
        self.documents: list[tuple[int, int]] = []
        self._opened: list[int] = []

    def scalar(
        self, anchor: Any, tag: Any, implicit: Any, text: str, start: Any, end: Any, style: Any
    ) -> Any:
        if anchor:
            self.linked.append(len(self.events))
        self.events.append((SCALAR, start.index, end.index, anchor, tag, False, style, text))
        return Tokenizer.scalar(self, anchor, tag, implicit, text, start, end, style)

    def map_start(self, anchor: Any, tag: Any, implicit: Any, start: Any, end: Any, is_flow: Any) -> Any:
        self._open(MAP, start, end, anchor, tag, is_flow)
        return Tokenizer.map_start(self, anchor, tag, implicit, start, end, is_flow)

    def list_start(self, anchor: Any, tag: Any, implicit: Any, start: Any, end: Any, is_flow: Any) -> Any:
        self._open(LIST, start, end, anchor, tag, is_flow)
        return Tokenizer.list_start(self, anchor, tag, implicit, start, end, is_flow)

    def end(self, start: Any, end: Any) -> None:
        self.closing[self._opened.pop()] = len(self.events)
        self.events.append((END, start.index, end.index))

    def alias(self, anchor: Any, start: Any, end: Any) -> Any:
        self.linked.append(len(self.events))
        self.events.append((ALIAS, start.index, end.index, anchor))
        return Tokenizer.alias(self, anchor, start, end)

    def document_start(self, start: Any, *_: Any) -> object:
        self.documents.append((len(self.events), start.index))
        return Tokenizer.document_start(self, start)

    def stream_start(self, *_: Any) -> object:
        self.events, self.closing, self.linked, self.documents = [], {}, [], []  # a mended text starts over
        return Tokenizer.stream_start(self)

    def _open(self, kind: str, start: Any, end: Any, anchor: Any, tag: Any, is_flow: bool) -> None:
        if anchor:
            self.linked.append(len(self.events))
        self._opened.append(len(self.events))
        self.events.append((kind, start.index, end.index, anchor, tag, is_flow))
