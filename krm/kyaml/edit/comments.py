"""Read and write the comments that stand on the same line as a value."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from krm.base.lazy_patterns import lazy_pattern
from krm.base.source import Path
from krm.base.spans import spliced
from krm.kyaml.edit.entries import entries_of
from krm.kyaml.edit.layout import Layout, Node

_AFTER_VALUE = lazy_pattern(r"[ \t,]*#([^\r\n]*)")
_AFTER_KEY = lazy_pattern(r"[ \t]*:(?:[ \t]+[&!]\S*)*[ \t]+#([^\r\n]*)")
_AFTER_BLOCK_HEADER = lazy_pattern(r"(?:[&!]\S*\s+)*[|>]\S*[ \t]+#([^\r\n]*)")
# Where a comment may be put: each of these ends with the rest of a line, which is its group.
_REST = r"([ \t]*|[ \t]+#[^\r\n]*)(?=\r?\n|\Z)"
_ROOM_AFTER_VALUE = lazy_pattern(rf"(?:[ \t]*,)?{_REST}")
_ROOM_AFTER_KEY = lazy_pattern(rf"[ \t]*:(?:[ \t]+[&!]\S*)*{_REST}")
_ROOM_AFTER_BLOCK_HEADER = lazy_pattern(rf"(?:[&!]\S*\s+)*[|>]\S*{_REST}")

# The comments on a value and within it, each with the path from that value.
_Comments = list[tuple[Path, str]]


def line_comments(layout: Layout) -> Iterator[tuple[int, Path, str]]:
    """Yield the document's number, the path and the comment, without its `#`, of each value that has one.

    A map or list without brackets has the comment behind its key. A `|` or `>` string has the one behind
    that sign. An alias, and what `<<` brings in, has the comments of its anchor.
    """
    for (document, at), root in zip(layout.documents, layout.roots, strict=True):
        for path, comment in _Finder(layout.text).within(root.node, document):
            yield at.document, path, comment


def with_line_comments(text: str, comments: Mapping[tuple[int, Path], str]) -> str:
    """Return the text with these comments, given by the index of a non-empty document and a path in it.

    A value that does not end its line, or that an alias brings in, has no room for a comment and gets none.
    """
    if not comments:
        return text
    layout, edits = Layout.of_text(text), {}
    for (number, path), comment in comments.items():
        if room := _room_for_comment(layout, number, path):
            edits[room.span(1)] = f" # {comment}" if room[1].strip()[1:].strip() != comment else room[1]
    return spliced(text, [(*span, new) for span, new in edits.items()])


def _room_for_comment(layout: Layout, number: int, path: Path) -> re.Match[str] | None:
    key, node, data = None, layout.roots[number].node, layout.documents[number][0]
    if node.is_flow:  # JSON has no comments
        return None
    for step in path:
        entries = entries_of(node, layout.text, is_map=type(data) is dict)
        own = [entry for entry in entries if not (entry.key and entry.key.is_merge_key)]
        index = list(data).index(step) if type(data) is dict else int(step)
        if index >= len(own):
            return None
        key, node, data = own[index].key, own[index].value, data[step]
    if node.is_block:
        return _ROOM_AFTER_KEY.match(layout.text, key.end) if key else None
    if node.style in ("|", ">"):
        return _ROOM_AFTER_BLOCK_HEADER.match(layout.text, node.start)
    return _ROOM_AFTER_VALUE.match(layout.text, node.end)


class _Finder:
    """Walks one document in the order of its text, so that it knows each anchor before its aliases."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.anchors: dict[str, tuple[Any, _Comments]] = {}

    def within(self, parent: Node, data: Any) -> _Comments:
        if type(data) not in (dict, list) or not (parent.has_links or self._may_have_comment(parent)):
            return []
        is_map = type(data) is dict
        # A map's own keys come before those that `<<` brings in.
        steps = iter(data if is_map else range(len(data)))
        found: _Comments = []
        merged: list[tuple[Any, _Comments]] = []
        for key, node, _, _ in entries_of(parent, self.text, is_map=is_map):
            if key and key.is_merge_key:
                parts = [node] if node.is_alias else node.children()
                merged += [self.anchors[each.anchor] for each in parts if each.anchor in self.anchors]
            else:
                step = next(steps)
                found += [((step, *path), text) for path, text in self._of(key, node, data[step])]
        for step in steps:
            comments = next((comments for mapping, comments in merged if _has_key(mapping, step)), [])
            found += [(path, text) for path, text in comments if path[:1] == (step,)]
        return found

    def _may_have_comment(self, node: Node) -> bool:
        line_end = self.text.find("\n", node.end)
        return self.text.find("#", node.start, line_end if line_end >= 0 else None) >= 0

    def _of(self, key: Node | None, node: Node, data: Any) -> _Comments:
        if node.is_alias:
            return self.anchors[node.anchor][1] if node.anchor in self.anchors else []
        if node.is_block:
            own = key and _AFTER_KEY.match(self.text, key.end)
        elif node.style in ("|", ">"):
            own = _AFTER_BLOCK_HEADER.match(self.text, node.start)
        else:
            own = _AFTER_VALUE.match(self.text, node.end)
        found: _Comments = [((), own[1].strip())] if own else []
        found += self.within(node, data)
        if node.anchor is not None:
            self.anchors[node.anchor] = data, found
        return found


def _has_key(mapping: Any, key: Any) -> bool:
    return type(mapping) is dict and key in mapping
