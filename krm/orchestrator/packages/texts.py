"""The text of items: that of their files, changed only where a step changed the data or a comment."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from krm.kyaml.edit.comments import with_line_comments
from krm.kyaml.edit.editing import rewrite
from krm.kyaml.edit.fragments import USUAL_INDENTS, Indents
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import Map, to_json_data
from krm.kyaml.write.writer import format_faithful
from krm.model.items.comments import LineComments
from krm.model.resources.resource import Resource
from krm.orchestrator.packages.reading import PackageFile
from krm.sdk.runner.wire import API_VERSION, KIND

# A key, and the dash of the list below it.
_LIST_START = re.compile(r"^( *)[^\s#-][^\n]*:[ \t]*(?:#[^\n]*)?\r?\n( *)-[ \r\n]", re.MULTILINE)
_MARKER_LINE = re.compile(r"^(?:---|\.\.\.)(?:[ \t]*\r?\n|[ \t]+|$)|^%[^\n]*\n", re.MULTILINE)

Entry = tuple[Resource, Map]  # an item, and the body to write for it


class Origin(NamedTuple):
    """The document whose text an item continues."""

    layout: Layout
    number: int

    @property
    def document(self) -> Any:
        return self.layout.documents[self.number][0]

    @property
    def text(self) -> str:
        """Return the document's lines with the comments above it, and without `---`."""
        roots, text = self.layout.roots, self.layout.text
        start = roots[self.number].start if self.number else 0
        stop = roots[self.number + 1].start if self.number + 1 < len(roots) else len(text)
        return _MARKER_LINE.sub("", text[start:stop]).replace("\r\n", "\n").removesuffix("\n") + "\n"


class ItemTexts:
    def __init__(self, files: Iterable[PackageFile], comments: LineComments) -> None:
        self.comments = comments
        self.origins: dict[Resource, Origin] = {}
        for file in files:
            numbers = {at.document: number for number, (_, at) in enumerate(file.layout.documents)}
            self.origins |= {item: Origin(file.layout, numbers[item.at.document]) for item in file.resources}

    def file_text(self, path: str, entries: Sequence[Entry], old: Layout | None) -> str:
        """Return the text of a file that holds these items. `old` is the file as it was read."""
        if old is None and path.endswith(".json") and len(entries) == 1:
            return json.dumps(to_json_data(entries[0][1]), ensure_ascii=False, indent=2) + "\n"
        if old is None:
            return self.stream_text(entries)
        # Items from other files bring their text, and with it their comments.
        origins = {item: self.origins[item] for item, _ in entries if item in self.origins}
        if foreign := [item for item, origin in origins.items() if origin.layout is not old]:
            newline = "\r\n" if "\r\n" in old.text else "\n"
            added = "".join(f"---\n{origins[item].text}" for item in foreign).replace("\n", newline)
            first = len(old.documents)
            old = Layout.of_text(old.text.removesuffix(newline) + newline + added)
            origins |= {item: Origin(old, number) for number, item in enumerate(foreign, first)}
        lineage = {
            id(body): old.documents[origins[item].number][0] if item in origins else None
            for item, body in entries
        }
        return self._rewritten(old, entries, lineage)

    def stream_text(self, entries: Sequence[Entry]) -> str:
        return "---\n".join(self._document_text(*entry) for entry in entries)

    def resource_list_text(self, entries: Sequence[Entry], config: Map | None = None) -> str:
        head = format_faithful([{"apiVersion": API_VERSION, "kind": KIND}])
        items = "".join("- " + _indented(self._document_text(*entry)) for entry in entries)
        tail = format_faithful([{"functionConfig": config}]) if config else ""
        return head + (f"items:\n{items}" if items else "items: []\n") + tail

    def _document_text(self, item: Resource, body: Map) -> str:
        origin = self.origins.get(item)
        if origin is None or origin.layout.roots[origin.number].node.is_flow:
            text = _MARKER_LINE.sub("", format_faithful([body]))
            return with_line_comments(text, self.comments.written([item]))
        layout = Layout.of_text(origin.text)
        return _MARKER_LINE.sub(
            "", self._rewritten(layout, [(item, body)], {id(body): layout.documents[0][0]})
        )

    def _rewritten(self, layout: Layout, entries: Sequence[Entry], lineage: dict[int, Any]) -> str:
        text = rewrite(layout, [body for _, body in entries], lineage, _indents(layout.text))
        return with_line_comments(text, self.comments.written([item for item, _ in entries]))


def has_wide_lists(text: str) -> bool:
    """Return whether the dashes of a text's first list stand to the right of its key."""
    found = _LIST_START.search(text)
    return found is not None and len(found[2]) > len(found[1])


def _indents(text: str) -> Indents:
    return Indents(dashes=2) if has_wide_lists(text) else USUAL_INDENTS


def _indented(text: str) -> str:
    return re.sub(r"\n(?=[^\n])", "\n  ", text.lstrip("\n"))
