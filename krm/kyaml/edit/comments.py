"""Find the comments that stand on the same line as a value."""

import re
from collections.abc import Iterator
from typing import Any

from krm.kyaml.edit.entries import entries_of
from krm.kyaml.edit.layout import Layout, Node
from krm.kyaml.model.source import Path, Source

_AFTER_VALUE = re.compile(r"[ \t,]*#([^\r\n]*)")
_AFTER_KEY = re.compile(r"[ \t]*:(?:[ \t]+[&!]\S*)*[ \t]+#([^\r\n]*)")
_AFTER_BLOCK_HEADER = re.compile(r"(?:[&!]\S*\s+)*[|>]\S*[ \t]+#([^\r\n]*)")


def line_comments(source: Source) -> Iterator[tuple[int, Path, str]]:
    """Yield the document's number, the path and the comment, without its `#`, of each value that has one.

    A map or list without brackets has the comment behind its key. A `|` or `>` string has the one behind
    that sign.
    """
    layout = Layout(source)
    for (document, at), root in zip(layout.documents, layout.roots, strict=True):
        for path, comment in _comments_below(layout.text, root.node, document, ()):
            yield at.document, path, comment


def _comments_below(text: str, parent: Node, data: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if type(data) not in (dict, list):
        return
    is_map = type(data) is dict
    # A map's own keys come before those that `<<` brings in.
    entries = [
        entry
        for entry in entries_of(parent, text, is_map=is_map)
        if not (entry.key and entry.key.is_merge_key)
    ]
    for step, (key, node, _, _) in zip(data if is_map else range(len(data)), entries, strict=False):
        if node.is_alias:
            continue
        if node.is_block:
            found = key and _AFTER_KEY.match(text, key.end)
        elif node.style in ("|", ">"):
            found = _AFTER_BLOCK_HEADER.match(text, node.start)
        else:
            found = _AFTER_VALUE.match(text, node.end)
        if found:
            yield (*path, step), found[1].strip()
        yield from _comments_below(text, node, data[step], (*path, step))
