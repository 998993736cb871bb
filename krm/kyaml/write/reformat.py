"""Lay YAML out as kustomize does when it rewrites a document that a string holds.

Quotes, brackets, anchors and comments stay. Indentation becomes two spaces, and blank lines go.
"""

import io
import re
from itertools import pairwise, takewhile
from typing import Any

from krm.base.source import Source
from krm.kyaml.read import events
from krm.kyaml.read.event_types import PLAIN_EVENTS, libyaml
from krm.kyaml.read.parsing import parse

_UNLIMITED_WIDTH = 2**30


def reformat(text: str) -> str:
    """Return the first document of `text`, laid out anew."""
    before = _node_events(text)
    output = io.StringIO()
    emitter = libyaml.CEmitter(output, width=_UNLIMITED_WIDTH, allow_unicode=True)
    opening = [events.StreamStartEvent(), events.DocumentStartEvent()]
    with PLAIN_EVENTS:
        for event in [*opening, *before, events.DocumentEndEvent(), events.StreamEndEvent()]:
            emitter.emit(event)
    after = _node_events(output.getvalue())
    return _with_comments(text, list(zip(before, after, strict=True)), output.getvalue().split("\n"))


def _node_events(text: str) -> list[Any]:
    stream = parse(Source("", text.encode()), lambda next_event: list(iter(next_event, None)))
    return list(takewhile(lambda event: type(event) is not events.DocumentEndEvent, stream[2:]))


def _with_comments(text: str, pairs: list[tuple[Any, Any]], lines: list[str]) -> str:
    """Return the lines with the text's comments, which lie in the gaps between the events."""
    tokens = [(old, new) for old, new in pairs if old.end_mark.index > old.start_mark.index]
    above: dict[int, str] = {}
    for left, right in pairwise([None, *tokens, None]):
        start = left[0].end_mark.index if left else 0
        gap = text[start : right[0].start_mark.index if right else len(text)].partition("\n---")[0]
        line = right[1].start_mark.line if right else len(lines) - 1
        for comment in re.finditer(r"#.*", gap):
            is_alone = not text[
                text.rfind("\n", 0, start + comment.start()) + 1 : start + comment.start()
            ].strip()
            if left and not is_alone:
                lines[left[1].end_mark.line] += f" {comment[0].rstrip()}"
            else:
                indent = " " * (len(lines[line]) - len(lines[line].lstrip()))
                above[line] = f"{above.get(line, '')}{indent}{comment[0].rstrip()}\n"
    return "\n".join(above.get(number, "") + line for number, line in enumerate(lines))
