"""Report the fields of a kustomization that are deprecated or have no effect."""

import re
from collections.abc import Iterator

from krm.base.suggestion import did_you_mean
from krm.kyaml.read.reader import read_documents
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.kustomization import BUILD_METADATA, Kustomization

# By attribute: the field's name, and that of its successor.
_DEPRECATED = {
    "bases": ("bases", "resources"),
    "common_labels": ("commonLabels", "labels"),
    "image_tags": ("imageTags", "images"),
    "patches_json6902": ("patchesJson6902", "patches"),
    "patches_strategic_merge": ("patchesStrategicMerge", "patches"),
    "vars": ("vars", "replacements"),
}
_ENTRY_FIELDS = frozenset(
    ("generator_options", "image_tags", "images", "labels", "replicas", "common_labels", "common_annotations")
)


def notices(kustomization: Kustomization, *, is_top: bool) -> Iterator[Result]:
    at = kustomization.at
    for attribute in sorted(_DEPRECATED.keys() & vars(kustomization).keys()):
        field, successor = _DEPRECATED[attribute]
        yield Result(
            "info", "field-deprecated", f"{field} is deprecated", at.child(field), f"use {successor}"
        )
    if is_top:
        for entry in kustomization.build_metadata:
            if entry not in BUILD_METADATA:
                help = did_you_mean(entry, BUILD_METADATA)
                yield Result("warning", "field-ignored", f'"{entry}" is ignored', entry.at, help)
    if at.source and not at.path and b"\n---" in at.source.data:
        for _, place in read_documents(at.source)[1:]:
            message = "only the first document of a kustomization is read"
            yield Result("warning", "field-ignored", message, place, "move these fields into it")
    for generator in (*kustomization.config_map_generator, *kustomization.secret_generator):
        for literal in filter(_is_joined, generator.literals):
            message = "indentation joined the next literal to this one's value"
            yield Result("warning", "literal-joined", message, literal.at, "line up the dashes")
    for key in kustomization.overridden:
        if key.text in ("apiVersion", "kind"):
            continue
        message = f'"{key.text}" appears again, and what was given before is ignored'
        yield Result("warning", "field-ignored", message, key.at, "join the two")
    if not _ENTRY_FIELDS.isdisjoint(vars(kustomization)):
        from krm.orchestrator.load.ignored_entries import ignored_entries

        yield from ignored_entries(kustomization)


def _is_joined(literal: Text) -> bool:
    """Return whether a `- key=` inside the value starts a line of the file."""
    if " - " not in literal or not (source := literal.at.source) or literal in source.text:
        return False
    return any(f" - {key}=" in literal for key in re.findall(r"(?m)^ +- ([-.\w]+)=", source.text))
