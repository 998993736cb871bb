"""Change the text of a file that people keep: it loses no comment, and new lines look like the old."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.edit.comparing import Lineage, same
from krm.kyaml.edit.editing import rewrite
from krm.kyaml.edit.entries import column_of, entries_of, newline_of
from krm.kyaml.edit.fragments import Indents, block_text
from krm.kyaml.edit.layout import Layout, Node
from krm.kyaml.edit.recording import Event
from krm.kyaml.read.reader import read_documents
from krm.kyaml.read.tokens import SCALAR


def rewritten(layout: Layout, first_document: dict[Any, Any], lineage: Lineage) -> str:
    """Return the layout's text, changed so that its first document reads as the given one."""
    old = [document for document, _ in layout.documents]
    documents, indents = [first_document, *old[1:]], indents_of(layout)
    if same(old, documents):
        return layout.text
    text = _with_new_fields_last(layout, documents, lineage, indents)
    if text is None:
        text = rewrite(layout, documents, lineage, indents)
    drafts = (_with_comments_kept(layout, text, dedented) for dedented in (False, True))
    return next((draft for draft in drafts if draft == text or reads_as(draft, documents)), text)


def lines_of(text: str) -> list[str]:
    """Return the lines with their ends. `splitlines` would also cut at a form feed and the like."""
    return re.findall(r".*\n|.+", text)


def indents_of(layout: Layout) -> Indents:
    """Return the indentation that most of the text has."""
    found: dict[type, Counter[int]] = {dict: Counter(), list: Counter()}
    for (document, _), root in zip(layout.documents, layout.roots, strict=True):
        for kind, step in _indentation_steps(layout.text, root.node, document):
            found[kind][step] += 1
    dashes = max(found[list], key=found[list].__getitem__, default=0)
    return Indents(max(found[dict], key=found[dict].__getitem__, default=max(dashes, 2)), dashes)


def _indentation_steps(text: str, node: Node, data: Any) -> Iterator[tuple[type, int]]:
    if not node.is_block:
        return
    is_map = type(data) is dict
    entries = [e for e in entries_of(node, text, is_map=is_map) if not (e.key and e.key.is_merge_key)]
    for entry, value in zip(entries, data.values() if is_map else data, strict=False):
        if is_map and entry.value.is_block:
            first = entries_of(entry.value, text, is_map=type(value) is dict)[0]
            yield type(value), column_of(text, first.start) - column_of(text, entry.start)
        yield from _indentation_steps(text, entry.value, value)


def _with_new_fields_last(
    layout: Layout, documents: Sequence[Any], lineage: Lineage, indents: Indents
) -> str | None:
    """Return the text with new fields below its last comments, which are often entries put aside."""
    old = layout.documents[0][0] if layout.documents else {}
    added = [{key: value} for key, value in documents[0].items() if key not in old]
    if not added or len(documents) > 1 or (layout.roots and not layout.roots[0].node.is_block):
        return None
    kept = {key: value for key, value in documents[0].items() if key in old}
    text = rewrite(layout, [kept], lineage, indents) if kept else "" if old else layout.text
    newline, is_unended = newline_of(layout.text), bool(text) and not text.endswith("\n")
    column = column_of(layout.text, layout.roots[0].node.start) if old else 0
    tail = newline.join(
        " " * column + block_text(field, column, indents=indents).replace("\n", newline) for field in added
    )
    drafts = (
        [text + newline + tail, text + newline + tail + newline] if is_unended else [text + tail + newline]
    )
    return next((draft for draft in drafts if reads_as(draft, documents)), None)


def _with_comments_kept(layout: Layout, text: str, dedented: bool) -> str:
    """Return `text` with the comment lines and blank lines back that went with a removed entry."""
    old, new, newline = lines_of(layout.text), lines_of(text), newline_of(layout.text)
    bare_old, bare_new = ([line.strip() for line in lines] for lines in (old, new))
    lost = Counter(bare_old) - Counter(bare_new)
    loose = {number for number in _loose_lines(layout) if lost[bare_old[number]]}
    if not loose:
        return text
    from difflib import SequenceMatcher

    kept: list[str] = []
    for tag, old_start, old_stop, start, stop in SequenceMatcher(None, bare_old, bare_new).get_opcodes():
        if tag == "equal":
            kept += new[start:stop]
            continue
        for number in sorted(loose.intersection(range(old_start, old_stop))):
            bare = bare_old[number]
            # A blank line is not doubled, nor left at either end of the file.
            is_needed = bare or (kept and kept[-1].strip() and start < len(new) and bare_new[start])
            if lost[bare] and is_needed:
                lost[bare] -= 1
                if kept and not kept[-1].endswith("\n"):
                    kept[-1] += newline
                line = old[number].lstrip(" \t") if dedented else old[number]
                kept.append(line if line.endswith("\n") or start == len(new) else line + newline)
        kept += new[start:stop]
    return "".join(kept)


def scalar_events(layout: Layout) -> list[Event]:
    return [event for each in layout.record.events if (event := Event(*each)).kind is SCALAR]


def _loose_lines(layout: Layout) -> Iterator[int]:
    """Yield the number of each line that is blank or a comment, and no part of a string."""
    text = layout.text
    scalars = scalar_events(layout)
    starts, position = [scalar.start for scalar in scalars], 0
    for number, line in enumerate(lines_of(text)):
        if line.strip()[:1] in ("", "#"):
            index = bisect_right(starts, position) - 1
            if index < 0 or not text[position : max(position, scalars[index].end)].strip():
                yield number
        position += len(line)


def reads_as(text: str, documents: Sequence[Any]) -> bool:
    try:
        return same([document for document, _ in read_documents(Source("", text.encode()))], list(documents))
    except InputError:
        return False
