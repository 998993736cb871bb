"""A tokenizer that also keeps each event, with its place in the text."""

from typing import Any, NamedTuple

from krm.kyaml.tokens import ALIAS, Tokenizer

END = "end"


class Event(NamedTuple):
    start: int
    end: int
    anchor: str | None
    tag: str | None
    # A scalar's quote or block indicator, whether a map or list is in brackets, or else ALIAS or END.
    style: Any
    text: str | None = None  # of a scalar


class Recorder(Tokenizer):
    """Events are kept as bare tuples of the fields of `Event`, since most are never looked at."""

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

    def scalar(self, anchor: Any, tag: Any, _: Any, text: str, start: Any, end: Any, style: Any) -> Any:
        if anchor:
            self.linked.append(len(self.events))
        self.events.append((start.index, end.index, anchor, tag, style, text))
        return Tokenizer.scalar(self, anchor, tag, _, text, start, end, style)

    def map_start(self, anchor: Any, tag: Any, _: Any, start: Any, end: Any, is_flow: Any) -> Any:
        self._open((start.index, end.index, anchor, tag, is_flow))
        return Tokenizer.map_start(self, anchor, tag, _, start, end, is_flow)

    def list_start(self, anchor: Any, tag: Any, _: Any, start: Any, end: Any, is_flow: Any) -> Any:
        self._open((start.index, end.index, anchor, tag, is_flow))
        return Tokenizer.list_start(self, anchor, tag, _, start, end, is_flow)

    def end(self, start: Any, end: Any) -> None:
        self.closing[self._opened.pop()] = len(self.events)
        self.events.append((start.index, end.index, None, None, END))

    def alias(self, anchor: Any, start: Any, end: Any) -> Any:
        self.linked.append(len(self.events))
        self.events.append((start.index, end.index, anchor, None, ALIAS))
        return Tokenizer.alias(self, anchor, start, end)

    def document_start(self, start: Any, *_: Any) -> object:
        self.documents.append((len(self.events), start.index))
        return Tokenizer.document_start(self, start)

    def stream_start(self, *_: Any) -> object:
        self.events, self.closing, self.linked, self.documents = [], {}, [], []  # a mended text starts over
        return Tokenizer.stream_start(self)

    def _open(self, event: tuple[Any, ...]) -> None:
        if event[2]:
            self.linked.append(len(self.events))
        self._opened.append(len(self.events))
        self.events.append(event)
