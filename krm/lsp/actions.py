"""Quick fixes for findings, and the text that a file renders to."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsprotocol import types

from krm.base.source import Source
from krm.edit.file.kustomization_file import KustomizationFile
from krm.kyaml.write.writer import format_canonical
from krm.lsp.document import Document
from krm.lsp.observed import Observed
from krm.model.items.findings import Finding
from krm.model.items.results import printable
from krm.model.masking.masks import mask_body, mask_text

Open = Callable[[str], Document]
_COMMENT = re.compile(r"(?:^|\s)#.*")


class Fix(NamedTuple):
    title: str
    path: str
    edit: types.TextEdit


def fixes_for(finding: Finding, document: Document, open_document: Open) -> Iterator[Fix]:
    if finding.position:
        start = document.offset_of(finding.position)
        yield from _take_the_suggestion(finding, document, start)
        if fix := _FIXES.get(finding.code):
            yield fix(document, start, open_document)


def rendered_text(observed: Observed) -> str:
    """Return the masked objects that a file ends up in. Clusters that get the same share one section."""
    by_entry: dict[str, list[object]] = {}
    for match in observed.shaped():
        by_entry.setdefault(match.entry.name, []).append(mask_body(match.resource.body))
    by_text: dict[str, list[str]] = {}
    for name, bodies in by_entry.items():
        by_text.setdefault(format_canonical(bodies), []).append(printable(name))
    sections = [f"# In {', '.join(names)}\n{text}" for text, names in by_text.items()]
    gaps = (f"{unit} is not rendered, since {unit.unknown or 'it fails'}" for unit in observed.incomplete)
    notes = "".join(f"# {printable(mask_text(gap))}\n" for gap in dict.fromkeys(gaps))
    return notes + "---\n".join(sections) or "# Nothing is rendered from this file.\n"


def _take_the_suggestion(finding: Finding, document: Document, start: int) -> Iterator[Fix]:
    if not finding.suggestion or not (wrong := finding.suggestion.wrong):
        return
    text = _COMMENT.sub(lambda each: " " * len(each[0]), document.text[start : document.end_of(start)])
    if found := re.search(rf"(?<![\w-]){re.escape(wrong)}(?![\w-])", text):
        meant, place = finding.suggestion.meant, document.range(start + found.start(), start + found.end())
        yield Fix(f'Change to "{meant}"', document.path, types.TextEdit(place, meant))


def _line_up_the_dashes(document: Document, start: int, open_document: Open) -> Fix:
    indent = re.split("[\r\n]", document.text[:start])[-1].partition("-")[0]
    end = document.end_of(start)
    entries = re.sub(r"(?<=\n)[ ]+(?=- )", lambda each: each[0][: len(indent)], document.text[start:end])
    text = document.text[:start] + entries + document.text[end:]
    return Fix("Line up the dashes", document.path, document.edit_to(text))


def _list_the_manifest(document: Document, start: int, open_document: Open) -> Fix:
    folder, name = os.path.split(document.path)
    file = KustomizationFile.in_folder(folder)
    file.extend("resources", [name])
    kustomization = open_document(os.path.join(folder, file.name))
    edit = kustomization.edit_to(Source(file.name, file.content()).text)
    return Fix(f"Add {name} to {file.name}", kustomization.path, edit)


_FIXES = {"path-joined": _line_up_the_dashes, "manifest-orphaned": _list_the_manifest}
