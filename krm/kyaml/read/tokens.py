"""The parser's events in the cheapest form that the reader can use.

A plain string that was met before is its own token, and the end of a map or list is None. Any other node
is a tuple: its kind, its anchor, and for a scalar its text, tag and style, or else whether it is in brackets.
"""

from typing import Any

from krm.kyaml.read.event_types import EventTypes

SCALAR, MAP, LIST, ALIAS = "scalar", "map", "list", "alias"
BLOCK_MAP = MAP, None, False
DOCUMENT, BOUNDARY = object(), object()
# Plain scalars known to be strings. Saves resolving them again, and keeps one copy of each in memory.
known_strings: dict[str, str] = {}


def is_merge_key(token: Any) -> bool:
    match token:
        case (kind, None, ("<<", _, style)):
            return kind is SCALAR and not style
    return False


def quoted_text(token: Any) -> str:
    """Return the text of a scalar in quotes that has no anchor or tag, and "" for any other token."""
    if token[0] is SCALAR and token[1] is None:
        text, tag, style = token[2]
        if style and not tag:
            return str(text)
    return ""


class Tokenizer:
    """The parser calls these methods with the arguments of ruamel's events."""

    def __init__(self) -> None:
        self.mark: Any = None  # where the latest node starts
        self.event_types = EventTypes(
            ScalarEvent=self.scalar,
            MappingStartEvent=self.map_start,
            SequenceStartEvent=self.list_start,
            MappingEndEvent=self.end,
            SequenceEndEvent=self.end,
            AliasEvent=self.alias,
            DocumentStartEvent=self.document_start,
            DocumentEndEvent=_boundary,
            StreamStartEvent=self.stream_start,
            StreamEndEvent=_boundary,
        )

    def scalar(
        self, anchor: Any, tag: Any, implicit: Any, text: str, start: Any, end: Any, style: Any
    ) -> Any:
        self.mark = start
        if style or tag or anchor:
            return SCALAR, anchor, (text, tag, style)
        return known_strings.get(text) or (SCALAR, None, (text, None, None))

    def map_start(self, anchor: Any, tag: Any, implicit: Any, start: Any, end: Any, is_flow: Any) -> Any:
        self.mark = start
        return (MAP, anchor, is_flow) if anchor or is_flow else BLOCK_MAP

    def list_start(self, anchor: Any, tag: Any, implicit: Any, start: Any, end: Any, is_flow: Any) -> Any:
        self.mark = start
        return LIST, anchor, is_flow

    def end(self, start: Any, end: Any) -> None:
        return None

    def alias(self, anchor: Any, start: Any, end: Any) -> Any:
        self.mark = start
        return ALIAS, anchor, None

    def document_start(self, start: Any, *_: Any) -> object:
        return DOCUMENT

    def stream_start(self, *_: Any) -> object:
        return BOUNDARY


def _boundary(*_: Any) -> object:
    return BOUNDARY
