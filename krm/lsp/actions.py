"""Quick fixes for findings, and the text that a file renders to."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lsprotocol import types

from krm.base.source import Source, keys_in
from krm.base.suggestion import Suggestion
from krm.edit.file.kustomization_file import KustomizationFile
from krm.gitops.core.units import Unit
from krm.gitops.discovery.manifests import text_in
from krm.kyaml.write.writer import format_canonical
from krm.lsp.document import Document
from krm.lsp.observed import Observed, file_of
from krm.model.items.findings import Finding
from krm.model.items.results import printable
from krm.model.masking.masks import mask_field
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.paths import display, is_inside
from krm.review.explain.searching import lineage

Open = Callable[[str], Document]
_COMMENT = re.compile(r"(?:^|\s)#.*")
_MOST_PLACES = 5
# A Pod tells the kind of what it reads by a key.
_OTHER_KEYS = {"configMapRef": "secretRef", "configMapKeyRef": "secretKeyRef", "configMap": "secret"}
_OTHER_KEYS |= {other: key for key, other in _OTHER_KEYS.items()}


class Fix(NamedTuple):
    title: str
    path: str
    edit: types.TextEdit | str
    """A text is the file's new path."""


def fixes_for(finding: Finding, document: Document, units: Sequence[Unit], open_document: Open) -> list[Fix]:
    """Return the fixes. `units` read the finding's file, or are declared in it."""
    if not finding.position:
        return []
    start, suggestion = document.offset_of(finding.position), finding.suggestion
    if fix := _FIXES.get(finding.code):
        return [fix(document, start, open_document)]
    if not (suggestion and suggestion.wrong):
        return []
    wrong, meant = suggestion.wrong, suggestion.meant
    if os.path.basename(meant) == FILE_NAMES[0] and os.path.isfile(wrong):
        return [Fix(f"Rename {wrong} to {FILE_NAMES[0]}", os.path.abspath(wrong), os.path.abspath(meant))]
    if {wrong, meant} == {"ConfigMap", "Secret"}:  # these words are no typos wherever else they stand
        return list(_other_kind(suggestion, document, start))
    extents = (
        [(document, each) for each in _places(wrong, document, *one)] for one in document.extents(start)
    )
    places = next(filter(None, extents), None) or [
        # A variable, a generator or a chart has brought the word from another file.
        (other, each)
        for other in map(open_document, _files_with(wrong, units))
        for each in _places(wrong, other, 0, len(other.text))
    ]
    is_plain = len(places) == 1 and places[0][0] is document
    return [
        Fix(
            f'Change to "{meant}"'
            + ("" if is_plain else f" in {display(other.path)}:{place.start.line + 1}"),
            other.path,
            types.TextEdit(place, meant),
        )
        for other, place in places[:_MOST_PLACES]
    ]


def rendered_text(observed: Observed) -> str:
    """Return the masked objects that a file ends up in. Clusters that get the same share one section."""
    by_entry: dict[str, list[object]] = {}
    for match in observed.rendered_from():
        by_entry.setdefault(match.entry.name, []).append(mask_field(match.resource.body))
    by_text: dict[str, list[str]] = {}
    for name, bodies in by_entry.items():
        by_text.setdefault(format_canonical(bodies), []).append(printable(name))
    sections = [f"# In {', '.join(names)}\n{text}" for text, names in by_text.items()]
    notes = "".join(f"# {printable(gap)}\n" for gap in observed.gaps())
    return notes + "---\n".join(sections) or "# Nothing is rendered from this file.\n"


def _places(word: str, document: Document, start: int, end: int) -> Iterator[types.Range]:
    text = _COMMENT.sub(lambda each: " " * len(each[0]), document.text[start:end])
    for found in re.finditer(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text):
        yield document.range(start + found.start(), start + found.end())


def _files_with(word: str, units: Sequence[Unit]) -> list[str]:
    """Return the files with a word, among those of the repository that the units or their parents read."""
    paths = {
        path
        for unit in units
        for each in lineage(unit)
        for path in (file_of(each.declaration.at), *each.inputs)
        if is_inside(path, unit.renderer.context.repository.root)
    }
    return sorted(path for path in paths if word in text_in(path))


def _other_kind(suggestion: Suggestion, document: Document, start: int) -> Iterator[Fix]:
    """Yield the fix for a reference to a ConfigMap that should be to a Secret, or the reverse."""
    title, node = f'Change to "{suggestion.meant}"', document.node_at(start)
    extents = list(document.extents(start))[:3]  # the field, and the map that holds it
    keys = keys_in(node.path) if node else ()
    if key := next((each for each in keys[-2:] if each in _OTHER_KEYS), None):
        begin, end = extents[-1]
        text = document.text[begin:end].replace(key, _OTHER_KEYS[key], 1)
        if keys[-3:-1] == ("volumes", key):
            text = re.sub(r"\b(secretN|n)ame\b", "name" if key == "secret" else "secretName", text, count=1)
        yield Fix(title, document.path, document.edit_to(document.text[:begin] + text + document.text[end:]))
    elif place := next((one for each in extents for one in _places(suggestion.wrong, document, *each)), None):
        yield Fix(title, document.path, types.TextEdit(place, suggestion.meant))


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
