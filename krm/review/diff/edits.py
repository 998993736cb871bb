"""Write an object as lines that know their field, and find the runs of lines that differ."""

import difflib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from krm.kyaml.nodes import to_json_data
from krm.kyaml.scalars import needs_quotes, printed_text
from krm.model.items.results import printable

_CONTEXT_LINES = 2
_MOST_LINES_FOR_DIFFLIB = 1000
_NOT_PLAIN = re.compile(r"""^([\s\[\]{}#&*!|>'"%@`,]|[-?:](\s|$))|\s$|:(\s|$)|\s#""")
# The start of a list's scalar or of a line of text, with the key if that line is a setting.
_OPENING = re.compile(r"""\s*(?:- )*(?:"?[A-Za-z_][\w./-]{0,62}"?(?::(?: |$)| ?= ?(?=[^=\s])))?""")


class Line(NamedTuple):
    text: str
    parent: str
    """The path of the map, list or block of text that the line stands in."""
    key: str = ""

    @property
    def field(self) -> tuple[str, str]:
        return self.parent, self.key


class Edit(NamedTuple):
    """One changed field, or one run of changed lines, with the keys of the unchanged lines around it."""

    parent: str
    removed: tuple[str, ...]
    added: tuple[str, ...]
    key: str = ""
    """The key below `parent`, if the edit only gives that a new value."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    start: int = 0
    """The index, among the old lines, at which `before` begins."""

    @property
    def end(self) -> int:
        return self.start + len(self.before) + len(self.removed) + len(self.after)

    @property
    def field(self) -> str:
        return ".".join(filter(None, (self.parent, self.key)))


def lines_of(body: Any) -> list[Line]:
    """Return the body as YAML with sorted keys. Text is never folded, so equal values give equal lines."""
    return [Line(*map(printable, line)) for line in _lines(to_json_data(body), "", "")]


def _lines(node: Any, parent: str, indent: str) -> Iterator[Line]:
    if type(node) is dict:
        for key in sorted(node):
            yield from _field_lines(key, f"{indent}{_scalar(key)}:", node[key], parent, indent)
        return
    for element in node:
        if not (element and type(element) in (dict, list)):
            yield from _field_lines("", f"{indent}-", element, parent, indent)
            continue
        name = element.get("name") if type(element) is dict else None
        path = f"{parent}[name={name}]" if isinstance(name, str) else parent
        first, *rest = _lines(element, path, f"{indent}  ")
        yield first._replace(text=f"{indent}- {first.text[len(indent) + 2 :]}")
        yield from rest


def _field_lines(key: str, opening: str, value: Any, parent: str, indent: str) -> Iterator[Line]:
    path = ".".join(filter(None, (parent, key)))
    if value and type(value) in (dict, list):
        yield Line(opening, parent, key)
        yield from _lines(value, path, f"{indent}  " if type(value) is dict else indent)
    elif isinstance(value, str) and "\n" in value:
        yield Line(f"{opening} {'|' if value.endswith(chr(10)) else '|-'}", parent, key)
        for text in value.removesuffix("\n").split("\n"):
            yield Line(f"{indent}  {text}", path)
    else:
        yield Line(f"{opening} {_scalar(value)}", parent, key)


def _scalar(value: Any) -> str:
    if type(value) in (dict, list):
        return str(value)
    if not isinstance(value, str):
        return printed_text(value)
    if needs_quotes(value) or _NOT_PLAIN.search(value) or not value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return value


def edits_between(old: Sequence[Line], new: Sequence[Line]) -> list[Edit]:
    """Return the edits that turn one into the other. No line of context belongs to two of them."""
    runs = list(_differing_runs(old, new))
    edits = []
    shown = 0  # how far into `old` the edits so far reach
    for index, (start, end, new_start, new_end) in enumerate(runs):
        following = runs[index + 1][0] if index + 1 < len(runs) else len(old)
        before = old[max(shown, start - _CONTEXT_LINES) : start]
        shown = min(end + _CONTEXT_LINES, following)
        removed, added = old[start:end], new[new_start:new_end]
        parent = min((line.parent for line in (*removed, *added)), key=len)
        is_value = len(removed) == len(added) == 1 and removed[0].field == added[0].field
        key = removed[0].key if is_value else ""
        context = tuple(map(_outline, before)), tuple(map(_outline, old[end:shown]))
        edits.append(Edit(parent, _texts(removed), _texts(added), key, *context, start - len(before)))
    return edits


def agreeing_length(old: Sequence[object], new: Sequence[object]) -> int:
    """Return how many elements at the start of two sequences are equal."""
    differing = (index for index, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _outline(line: Line) -> str:
    """Return a line of context: its key, and no value but the name of a list's item."""
    if not line.key:
        opening = _OPENING.match(line.text)
        return f"{opening[0]}..." if opening and opening[0] != line.text else line.text
    indent, key, value = line.text.partition(f"{_scalar(line.key)}:")
    is_name = line.key == "name" and line.parent.endswith("]")
    return line.text if key and (is_name or value in ("", " |", " |-")) else f"{indent * bool(key)}{key} ..."


def _texts(lines: Sequence[Line]) -> tuple[str, ...]:
    return tuple(line.text for line in lines)


def _opcodes(old: Sequence[Line], new: Sequence[Line]) -> Iterable[Any]:
    """Return the alignment of the lines. difflib's reads best, but its time can grow with the cube."""
    if max(len(old), len(new)) <= _MOST_LINES_FOR_DIFFLIB:
        return difflib.SequenceMatcher(None, old, new).get_opcodes()
    from rapidfuzz.distance import Levenshtein

    numbers: dict[Line, int] = {}
    one, other = ([numbers.setdefault(line, len(numbers)) for line in side] for side in (old, new))
    return Levenshtein.opcodes(one, other, score_hint=1).as_list()


def _differing_runs(old: Sequence[Line], new: Sequence[Line]) -> Iterator[tuple[int, int, int, int]]:
    """Yield the start and end of each run in `old`, then in `new`. Each changed value is a run of its own."""
    for tag, start, end, new_start, new_end in _opcodes(old, new):
        if tag == "equal":
            continue
        fields = [line.field for line in old[start:end]]
        if all(key for _, key in fields) and fields == [line.field for line in new[new_start:new_end]]:
            for offset in range(end - start):
                if old[start + offset] != new[new_start + offset]:
                    yield start + offset, start + offset + 1, new_start + offset, new_start + offset + 1
        else:
            yield start, end, new_start, new_end
