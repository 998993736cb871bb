"""Put back the comments of a respelled field whose lines had to be written afresh."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from krm.edit.file.fields import Fields
from krm.edit.file.moving import Move
from krm.edit.file.rewriting import reads_as, scalar_events
from krm.kyaml.edit.entries import column_of, entries_of, newline_of
from krm.kyaml.edit.layout import Layout
from krm.kyaml.scalars import text_of

_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")
_LINE_END = re.compile(r"\r?\n")


class _Scalar(NamedTuple):
    text: str
    start: int
    end: int  # for a `|` or `>` string, that of the sign, behind which its comment stands


class _Comment(NamedTuple):
    text: str
    start: int


def with_moved_comments(old: Layout, text: str, move: Move) -> Layout:
    """Return the layout of `text`, in which the field has moved, with each comment that `old` had."""
    new = Layout.of_text(text)
    start, stop = _span_of_field(old, move.old)
    scalars = [each for each in _scalars(old) if start <= each.start < stop]
    comments = list(_comments(old))
    lost = Counter(each.text for each in comments) - Counter(each.text for each in _comments(new))
    documents = [document for document, _ in new.documents]
    # The field's own come first. Others are lost with the empty new field that they stood behind.
    for comment in sorted(comments, key=lambda each: not start <= each.start < stop):
        if lost[comment.text]:
            lost[comment.text] -= 1
            field = _span_of_field(new, move.new)
            moved = [each for each in _scalars(new) if field[0] <= each.start < field[1]]
            if moved:
                value = _moved_value(old.text, comment, scalars, moved, move)
                drafts = _drafts(new, comment.text, value, field[0])
            else:
                drafts = _drafts_without_field(new.text, comment.text, old.text[stop:].lstrip("\r\n"))
            new = Layout.of_text(next((each for each in drafts if reads_as(each, documents)), new.text))
    return new


def _moved_value(
    text: str, comment: _Comment, old: list[_Scalar], new: list[_Scalar], move: Move
) -> _Scalar | None:
    """Return the new place of the value that the comment stood behind."""
    line = comment.start - column_of(text, comment.start)
    value = next((each for each in reversed(old) if line < each.end <= comment.start), None)
    if value is None:
        return None
    # Equal values are counted from the end of the new list that the moved entries went to.
    order = 1 if move.goes_first else -1
    index = [each for each in old if each.text == value.text][::order].index(value)
    equals = [each for each in new if each.text == value.text][::order]
    return equals[index] if index < len(equals) else None


def _drafts_without_field(text: str, comment: str, following: str) -> Iterator[str]:
    """Yield the text with an empty field's comment on a line of its own: where it was, or else at the top."""
    line = comment + newline_of(text)
    if text.endswith(following) and (before := text.removesuffix(following)).endswith("\n"):
        yield before + line + following
    yield line + text


def _drafts(layout: Layout, comment: str, value: _Scalar | None, field_start: int) -> Iterator[str]:
    """Yield the text with the comment in each place that may do, the best first."""
    text = layout.text
    if value:
        end = _before_line_break(text, value.end)
        if not any(value.end <= each.start < end for each in _comments(layout)):
            yield f"{text[:end]} {comment}{text[end:]}"
    for position in (value.start, field_start) if value else (field_start,):
        line = position - column_of(text, position)
        indentation = " " * (len(text[line:position]) - len(text[line:position].lstrip(" ")))
        yield text[:line] + indentation + comment + newline_of(text) + text[line:]


def _span_of_field(layout: Layout, name: str) -> tuple[int, int]:
    """Return where a top-level field starts, and where its last line ends. It is empty if there is none."""
    key = text_of(Fields(*layout.documents[0]).key(name))
    keys = {each.start: each.text for each in _scalars(layout)}
    for entry in reversed(entries_of(layout.roots[0].node, layout.text, is_map=True)):
        if keys.get(entry.start) == key:
            return entry.start, _before_line_break(layout.text, entry.value.end)
    return 0, 0


def _scalars(layout: Layout) -> Iterator[_Scalar]:
    for event in scalar_events(layout):
        is_block = event.style in ("|", ">")
        end = layout.text.index(event.style or "", event.start) + 1 if is_block else event.end
        yield _Scalar(event.text or "", event.start, end)


def _comments(layout: Layout) -> Iterator[_Comment]:
    text, position = layout.text, 0
    gaps = []
    for event in scalar_events(layout):
        is_block = event.style in ("|", ">")
        gaps.append((position, _before_line_break(text, event.start) if is_block else event.start))
        position = event.end
    for start, stop in (*gaps, (position, len(text))):
        yield from (_Comment(found[0], found.start()) for found in _COMMENT.finditer(text, start, stop))


def _before_line_break(text: str, position: int) -> int:
    found = _LINE_END.search(text, position)
    return found.start() if found else len(text)
