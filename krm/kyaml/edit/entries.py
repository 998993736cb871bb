"""The entries of a map or list in the text, and which lines of comments belong to each."""

import re
from typing import NamedTuple

from krm.kyaml.edit.layout import Node

_TO_DASH = re.compile(r"(?:\s|#.*|[&!]\S*)*").match
_TO_VALUE = re.compile(r"(\s*:)?").match


class Entry(NamedTuple):
    """A map's or list's entry. `start` is at its key or dash, and `inner` just behind the colon or dash."""

    key: Node | None
    value: Node
    start: int
    inner: int


class Stretch(NamedTuple):
    """The whole lines of an entry of a block, from the comments above it. `head` is past the indentation."""

    line: int
    head: int
    stop: int


def entries_of(node: Node, text: str, *, is_map: bool) -> list[Entry]:
    children = node.children()
    if is_map:
        pairs = zip(children[::2], children[1::2], strict=True)
        return [
            Entry(
                key,
                value,
                key.start - 2 * text.endswith("? ", 0, key.start),
                _end_of(_TO_VALUE(text, key.end)),
            )
            for key, value in pairs
        ]
    if node.is_flow:
        return [Entry(None, value, value.start, value.start) for value in children]
    entries, position = [], node.start
    for value in children:
        dash = _end_of(_TO_DASH(text, position))
        entries.append(Entry(None, value, dash, dash + 1))
        position = value.end
    return entries


def stretches_of(entries: list[Entry], text: str, start: int, stop: int) -> list[Stretch]:
    """Return the lines of each entry. Comments before or behind all entries belong to none."""
    column = column_of(text, entries[0].start)
    # Above a map's first key stands a comment on the whole map, such as a file's header.
    floor = entries[0].start - column if entries[0].key else start
    heads = []
    for entry in entries:
        heads.append(_start_with_comments(text, entry.start, floor, column))
        floor = entry.value.end
    deeper_comments = re.compile(rf".*\n?(?:(?:[ \r]*\n)* {{{column + 1},}}#.*\n)*")
    stops = [line for line, _ in heads[1:]] + [_end_of(deeper_comments.match(text, floor, max(floor, stop)))]
    return [Stretch(line, head, end) for (line, head), end in zip(heads, stops, strict=True)]


def column_of(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1


def newline_of(text: str) -> str:
    """Return the line break that ends the text's first line."""
    return "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"


def _start_with_comments(text: str, start: int, floor: int, column: int) -> tuple[int, int]:
    """Return where an entry's first line and first character are, counting the comments above it."""
    line, head = start - column_of(text, start), start
    if text[line:start].strip(" "):  # it shares its line with the dash of an outer list
        return start, start
    while line > floor and (above := line - 1 - column_of(text, line - 1)) >= floor:
        comment = line - len(text[above:line].lstrip(" "))
        if text[comment] != "#" or comment - above > column:
            break
        line, head = above, comment
    return line, head


def _end_of(match: re.Match[str] | None) -> int:
    assert match, "each of these patterns also matches no text"
    return match.end()
