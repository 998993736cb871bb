"""Walk old and new data side by side, copying the old text wherever the two agree.

The result is a draft: on rare syntax it can be wrong, so `editing` reads it back before trusting it.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from krm.kyaml.edit.comparing import Lineage, predecessors, same
from krm.kyaml.edit.entries import Entry, column_of, entries_of, newline_of, stretches_of
from krm.kyaml.edit.fragments import Indents, block_text, flow_text, restyled
from krm.kyaml.edit.layout import Node

# When a draft is read back, this stands in for each sealed map or list, which saves parsing it again.
STAND_IN = ["krm-unchanged"]
_MISSING = object()
_COMMENT_ABOVE_BLOCK = re.compile(r"(?:[ \t]+[&!|>]\S*)*([ \t]+#[^\r\n]*)").match
_REST_OF_FLOW_LINE = re.compile(r"([ \t]*,)?([ \t]*(?:#.*)?\r?\n)").match

# Whether these pieces of text read as these documents.
Check = Callable[[list[str], list[Any]], bool]


class Sealed(str):
    stand_in = ""


class Step(NamedTuple):
    """One entry of the new map or list. `source` is the index of the old one whose text it takes over."""

    source: int | None
    old: Any
    new: Any
    alone: Any  # a map or list that holds just this entry, or None for a `<<`


class Splicer:
    """The writer of a draft. Each method adds to `pieces` the new text for the old from `start` to `stop`.

    Given `reads_as`, every entry of a block is checked by itself, and written afresh if it is wrong.
    """

    def __init__(self, text: str, lineage: Lineage, reads_as: Check | None, indents: Indents) -> None:
        self.indents = indents
        self.text = text
        self.lineage = lineage
        self.reads_as = reads_as
        self.newline = newline_of(text)
        self.pieces: list[str] = []
        # What each anchor stands for in the new text so far.
        self.anchors: dict[str, Any] = {}
        self.as_json = False

    def document(self, node: Node, old: Any, new: Any, start: int, stop: int) -> bool:
        """Write one document. Return False, with nothing added, if none of the old text fits."""
        self.anchors = {}
        self.as_json = node.is_flow and all(
            child.style == '"' for child in node.children()[:1] if type(old) is dict
        )
        if self.reuse(node, old, new, start, stop):
            return True
        if node.is_flow:
            self.inline(node, new, start, stop)
        return node.is_flow

    def write(self, new_text: str) -> None:
        self.pieces.append(new_text.replace("\n", self.newline))

    def copy(self, start: int, stop: int) -> None:
        self.pieces.append(self.text[start:stop])

    def reuse(self, node: Node, old: Any, new: Any, start: int, stop: int) -> bool:
        """Keep the node, or edit inside it. False, with nothing added, if it has to be replaced."""
        is_collection = node.is_block or node.is_flow
        if node.is_alias:
            if not same(self.anchors.get(node.anchor or "", _MISSING), new):
                return False
            self.copy(start, stop)
        elif not (is_collection and node.has_links and old) and same(old, new):
            self.keep(node, start, stop)
        elif not (is_collection and type(old) is type(new) and old and new):
            return False
        else:
            entries = entries_of(node, self.text, is_map=type(old) is dict)
            steps = self.map_steps(entries, old, new) if type(old) is dict else self.list_steps(old, new)
            (self.block if node.is_block else self.flow)(entries, steps, start, stop)
        if node.anchor and not node.is_alias:
            self.anchors[node.anchor] = new
        return True

    def keep(self, node: Node, start: int, stop: int) -> None:
        if not node.is_sealed:
            self.copy(start, stop)
            return
        end = node.end
        sealed = Sealed(self.text[node.start : end])
        sealed.stand_in = f"- {STAND_IN[0]}" if node.is_block else f"[{STAND_IN[0]}]"
        self.pieces += (self.text[start : node.start], sealed, self.text[end:stop])

    def list_steps(self, old: list[Any], new: list[Any]) -> list[Step]:
        return [
            Step(index, None if index is None else old[index], element, [element])
            for index, element in zip(predecessors(old, new, self.lineage), new, strict=True)
        ]

    def map_steps(self, entries: list[Entry], old: dict[Any, Any], new: dict[Any, Any]) -> list[Step]:
        """Old keys stay in their order, and new ones follow."""
        steps, unwritten, old_keys = [], dict(new), iter(old)
        inherited: dict[Any, Any] = {}
        for index, entry in enumerate(entries):
            if entry.key and entry.key.is_merge_key:
                merged = self.merged(entry.value)
                if merged is not None and merged.keys() <= new.keys():
                    inherited = merged | inherited
                    steps.append(Step(index, None, None, None))
            elif (key := next(old_keys)) in unwritten:
                steps.append(Step(index, old[key], new[key], {key: unwritten.pop(key)}))
        added = {k: v for k, v in unwritten.items() if not same(inherited.get(k, _MISSING), v)}
        return steps + [Step(None, None, value, {key: value}) for key, value in added.items()]

    def merged(self, node: Node) -> dict[Any, Any] | None:
        """Return the entries that a `<<` brings in now, or None unless all its aliases stand for maps."""
        merged: dict[Any, Any] = {}
        for part in node.children() or [node]:
            if not part.is_alias or type(value := self.anchors.get(part.anchor or "")) is not dict:
                return None
            merged = value | merged
        return merged

    def block(self, entries: list[Entry], steps: list[Step], start: int, stop: int) -> None:
        stretches = stretches_of(entries, self.text, start, stop)
        column = column_of(self.text, entries[0].start)
        first = stretches[0].line
        self.copy(start, first)
        is_indented = column_of(self.text, first) > 0
        for step in steps:
            stretch = None if step.source is None else stretches[step.source]
            if not is_indented:
                self.write(" " * (column_of(self.text, stretch.head) if stretch else column))
            is_indented = False
            if step.source is None or stretch is None:
                self.fresh(step.alone, column)
            else:
                self.copy(stretch.head, entries[step.source].start)
                self.block_entry(entries[step.source], step, column, stretch.stop)
        self.copy(stretches[-1].stop, stop)

    def block_entry(self, entry: Entry, step: Step, column: int, stop: int) -> None:
        if step.alone is None:
            self.copy(entry.start, stop)
            return
        count, anchors = len(self.pieces), dict(self.anchors) if self.reads_as else {}
        self.copy(entry.start, entry.inner)
        if not self.reuse(entry.value, step.old, step.new, entry.inner, stop):
            self.replace_in_block(entry, step.new, column, stop)
        if self.reads_as and not self.reads_as([" " * column, *self.pieces[count:]], [step.alone]):
            del self.pieces[count:]
            self.anchors = anchors
            self.fresh(step.alone, column)

    def fresh(self, alone: Any, column: int) -> None:
        self.write(self.block_text(alone, column) + "\n")

    def block_text(self, alone: Any, column: int) -> str:
        return block_text(alone, column, literals=not self.reads_as, indents=self.indents)

    def replace_in_block(self, entry: Entry, new: Any, column: int, stop: int) -> None:
        node, end = entry.value, entry.value.end
        if node.is_flow and node.children():
            self.inline(node, new, entry.inner, stop)
            return
        text = restyled(new, node.style, bare_colons=True)
        if text is None:
            holder = {"k": new} if entry.key else [new]
            text = self.block_text(holder, column).removeprefix("k")[1:].lstrip(" ")
        first_line, line_break, other_lines = text.partition("\n")
        is_scalar = type(new) not in (dict, list)
        if is_scalar and not node.is_block and entry.inner < node.start:
            self.copy(entry.inner, node.start)
        elif first_line:
            self.write(" ")
        self.write(self.anchor_kept(node, new) + first_line if is_scalar else first_line)
        # A comment behind the old value, or behind the key or the `|` above it, stays on the first line.
        line_end = end + len(self.text[end:stop].partition(self.newline)[0])
        above = _COMMENT_ABOVE_BLOCK(self.text, entry.inner)
        is_below = node.is_block or node.style in ("|", ">")
        self.copy(*(above.span(1) if above and is_below else (end, line_end)))
        self.write(line_break + other_lines)
        self.copy(line_end, stop)

    def flow(self, entries: list[Entry], steps: list[Step], start: int, stop: int) -> None:
        first = entries[0].start
        _, line_break, indentation = self.text[start:first].rpartition("\n")
        is_below = bool(line_break) and not indentation.strip()
        ends = [found for entry in entries if (found := _REST_OF_FLOW_LINE(self.text, entry.value.end, stop))]
        if is_below and len(ends) == len(entries) and all(end[1] for end in ends[:-1]):
            self.flow_by_lines(entries, ends, steps, start, stop)
            return
        separator = f",\n{indentation}" if is_below else ", "
        self.copy(start, first)
        for position, step in enumerate(steps):
            if position and step.source:
                self.copy(entries[step.source - 1].value.end, entries[step.source].start)
            elif position:
                self.write(separator)
            self.flow_entry(entries, step)
        self.copy(entries[-1].value.end, stop)

    def flow_by_lines(
        self, entries: list[Entry], ends: list[re.Match[str]], steps: list[Step], start: int, stop: int
    ) -> None:
        """Between brackets with one entry to a line, each keeps the comment behind it."""
        first = entries[0].start
        heads = [first - column_of(self.text, first), *(end.end() for end in ends)]
        self.copy(start, heads[0])
        for position, step in enumerate(steps, 1):
            index = step.source
            self.copy(*((heads[0], first) if index is None else (heads[index], entries[index].start)))
            self.flow_entry(entries, step)
            if position < len(steps) or ends[-1][1]:
                self.write((index is not None and ends[index][1]) or ",")
            self.pieces.append(self.newline if index is None else ends[index][2])
        self.copy(heads[-1], stop)

    def flow_entry(self, entries: list[Entry], step: Step) -> None:
        if step.source is None:
            self.write(flow_text(step.alone, as_json=self.as_json)[1:-1])
            return
        node, start = entries[step.source].value, entries[step.source].start
        if step.alone is None:
            self.copy(start, node.end)
        elif not self.reuse(node, step.old, step.new, start, node.end):
            self.inline(node, step.new, start, node.end)

    def inline(self, node: Node, new: Any, start: int, stop: int) -> None:
        # Not every parser takes a bare colon between brackets, so only one that was there is replaced by one.
        bare_colons = not node.is_flow and ":" in self.text[node.start : node.end]
        text = restyled(new, '"' if self.as_json else node.style, bare_colons=bare_colons)
        self.copy(start, node.start)
        self.write(self.anchor_kept(node, new) + (text or flow_text(new, as_json=self.as_json)))
        self.copy(node.end, stop)

    def anchor_kept(self, node: Node, new: Any) -> str:
        if node.anchor is None or node.is_alias:
            return ""
        self.anchors[node.anchor] = new
        return f"&{node.anchor} "
