"""Move the lines of a deprecated field under its new name, so that their comments and quotes come along.

This only prepares the text. `rewritten` then mends whatever still differs from the new data.
"""

from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.spans import spliced
from krm.edit.file.fields import Fields
from krm.edit.file.rewriting import indents_of, lines_of
from krm.kyaml.edit.entries import Entry, column_of, entries_of, newline_of
from krm.kyaml.edit.layout import Layout
from krm.kyaml.scalars import text_of

# The start and the end of some old text, and what replaces it.
Edit = tuple[int, int, str]


class Move(NamedTuple):
    old: str
    new: str  # the same as `old` if only something within the field is respelled
    # For a list of strings, the key that each gets. For a map, the lines of the entry that takes it in.
    keys: tuple[str, ...] = ()
    goes_first: bool = False  # before the entries that the new field has


def moved(layout: Layout, move: Move) -> Layout:
    """Return the layout after the move, or as it is if its style does not allow one."""
    if move.old == move.new or not layout.roots[0].node.is_block:
        return layout
    text, (document, at) = layout.text, layout.documents[0]
    text += "" if text.endswith("\n") else newline_of(text)
    fields = Fields(document, at)
    entries = [
        e for e in entries_of(layout.roots[0].node, text, is_map=True) if e.key and not e.key.is_merge_key
    ]
    by_key = dict(zip(document, entries, strict=False))
    source, target = by_key.get(fields.key(move.old)), by_key.get(fields.key(move.new))
    if source is None or not (value := fields.get(move.old)):
        return layout
    rename = source.start, source.start + len(text_of(fields.key(move.old))), move.new
    if not source.value.is_block:
        edits = [] if target else [rename, *_wrapping(source, value, move)]
    elif target and target.value.is_block:
        edits = _joining(layout, text, source, value, move, target)
    elif fields.get(move.new):  # between brackets, where lines do not fit
        edits = []
    else:
        edits = [
            rename,
            _in_place(layout, text, source, value, move),
            *([_removal(text, target)] if target else []),
        ]
    text = spliced(text, edits)
    if not layout.text.endswith("\n"):
        text = text.removesuffix(newline_of(text))
    try:
        return Layout.of_text(text)
    except InputError:  # such as an alias that now comes before its anchor
        return layout


def _wrapping(source: Entry, value: Any, move: Move) -> list[Edit]:
    """Return the edits that put a map between braces into the list entry that takes it in."""
    if type(value) is not dict:
        return []
    start, end = source.value.start, source.value.end
    return [(start, start, "[{" + ", ".join(move.keys) + " "), (end, end, "}]")]


def _joining(layout: Layout, text: str, source: Entry, value: Any, move: Move, target: Entry) -> list[Edit]:
    lines = _moved_lines(layout, text, source, value, move, _first_column(text, target, []))
    behind_key = text[source.inner : _line_end(text, source.inner)].lstrip(" \t")
    comment = " " * column_of(text, source.start) + behind_key if behind_key.startswith("#") else ""
    place = _line_end(text, target.inner if move.goes_first else target.value.end)
    return [_removal(text, source), (place, place, comment + lines)]


def _in_place(layout: Layout, text: str, source: Entry, value: Any, move: Move) -> Edit:
    column = _first_column(text, source, value)
    if type(value) is dict:
        column = column_of(text, source.start) + indents_of(layout).dashes
    lines = _moved_lines(layout, text, source, value, move, column)
    return _line_end(text, source.inner), _line_end(text, source.value.end), lines


def _removal(text: str, field: Entry) -> Edit:
    return field.start - column_of(text, field.start), _line_end(text, field.value.end), ""


def _moved_lines(layout: Layout, text: str, source: Entry, value: Any, move: Move, column: int) -> str:
    """Return the lines below the old field as entries of a list whose dashes stand at `column`."""
    start, stop = _line_end(text, source.inner), _line_end(text, source.value.end)
    own = _first_column(text, source, value)
    if type(value) is dict:
        signs = ["- ", *["  "] * len(move.keys)]
        head = "".join(
            " " * column + sign + key + newline_of(text) for sign, key in zip(signs, move.keys, strict=False)
        )
        return head + _shifted(text[start:stop], column + 2 + indents_of(layout).keys - own)
    pieces = []
    for entry, key in zip(entries_of(source.value, text, is_map=False), move.keys, strict=False):
        first, line_break, rest = text[entry.value.start : entry.value.end].partition("\n")
        pieces += [text[start : entry.value.start], f"{key}: ", first, line_break, _shifted(rest, 2)]
        start = entry.value.end
    return _shifted("".join(pieces) + text[start:stop], column - own)


def _first_column(text: str, field: Entry, value: Any) -> int:
    return column_of(text, entries_of(field.value, text, is_map=type(value) is dict)[0].start)


def _line_end(text: str, position: int) -> int:
    return text.index("\n", position) + 1


def _shifted(text: str, by: int) -> str:
    """Return the lines moved to the right, or to the left as far as they have spaces."""
    if by < 0:
        return "".join(line[:-by].lstrip(" ") + line[-by:] for line in lines_of(text))
    return "".join(" " * by + line if line.strip("\r\n") else line for line in lines_of(text))
