"""The events of a YAML stream, with the arguments that the C parser gives and what the C emitter reads."""

from typing import Any


class Event:
    def __init__(self, start_mark: Any = None, end_mark: Any = None, *_: Any) -> None:
        self.start_mark = start_mark
        self.end_mark = end_mark


class StreamStartEvent(Event):
    encoding = None


class StreamEndEvent(Event):
    pass


class DocumentStartEvent(Event):
    explicit, version, tags = False, None, None


class DocumentEndEvent(Event):
    explicit = False


class NodeEvent(Event):
    pass


class AliasEvent(NodeEvent):
    def __init__(self, anchor: str, start_mark: Any, end_mark: Any) -> None:
        self.anchor, self.start_mark, self.end_mark = anchor, start_mark, end_mark


class ScalarEvent(NodeEvent):
    def __init__(
        self, anchor: Any, tag: Any, implicit: Any, value: str, start_mark: Any, end_mark: Any, style: Any
    ) -> None:
        self.anchor, self.tag, self.implicit, self.value, self.style = anchor, tag, implicit, value, style
        self.start_mark, self.end_mark = start_mark, end_mark


class CollectionStartEvent(NodeEvent):
    def __init__(
        self,
        anchor: Any = None,
        tag: Any = None,
        implicit: bool = True,
        start_mark: Any = None,
        end_mark: Any = None,
        flow_style: bool | None = False,
    ) -> None:
        self.anchor, self.tag, self.implicit, self.flow_style = anchor, tag, implicit, flow_style
        self.start_mark, self.end_mark = start_mark, end_mark


class MappingStartEvent(CollectionStartEvent):
    pass


class SequenceStartEvent(CollectionStartEvent):
    pass


class CollectionEndEvent(Event):
    pass


class MappingEndEvent(CollectionEndEvent):
    pass


class SequenceEndEvent(CollectionEndEvent):
    pass
