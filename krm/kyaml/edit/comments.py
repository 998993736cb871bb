"""Find the comments that stand on the same line as a value."""

import re
from collections.abc import Iterator
from typing import Any

from krm.base.source import Path, Source
from krm.kyaml.edit.entries import entries_of
from krm.kyaml.edit.layout import Layout, Node

_AFTER_VALUE = re.compile(r"[ \t,]*#([^\r\n]*)")
_AFTER_KEY = re.compile(r"[ \t]*:(?:[ \t]+[&!]\S*)*[ \t]+#([^\r\n]*)")
_AFTER_BLOCK_HEADER = re.compile(r"(?:[&!]\S*\s+)*[|>]\S*[ \t]+#([^\r\n]*)")

# The comments on a value and within it, each with the path from that value.
_Comments = list[tuple[Path, str]]


def line_comments(source: Source) -> Iterator[tuple[int, Path, str]]:
    """Yield the document's number, the path and the comment, without its `#`, of each value that has one.

    A map or list without brackets has the comment behind its key. A `|` or `>` string has the one behind
    that sign. An alias, and what `<<` brings in, has the comments of its anchor.
    """
    layout = Layout(source)
    for (document, at), root in zip(layout.documents, layout.roots, strict=True):
        for path, comment in _Finder(layout.text).within(root.node, document):
            yield at.document, path, comment


class _Finder:
    """Walks one document in the order of its text, so that it knows each anchor before its aliases."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.anchors: dict[str, tuple[Any, _Comments]] = {}

    def within(self, parent: Node, data: Any) -> _Comments:
        if type(data) not in (dict, list):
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
