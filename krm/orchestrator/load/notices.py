"""What a kustomization says that is deprecated or has no effect."""

import re
from collections.abc import Iterator

from krm.items.results import Result
from krm.kyaml.model.errors import did_you_mean
from krm.kyaml.model.source import Place
from krm.kyaml.model.typed import Text
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.load.kustomization import Kustomization

# By attribute: the field's name, and that of its successor.
_DEPRECATED = {
    "bases": ("bases", "resources"),
    "common_labels": ("commonLabels", "labels"),
    "image_tags": ("imageTags", "images"),
    "patches_json6902": ("patchesJson6902", "patches"),
    "patches_strategic_merge": ("patchesStrategicMerge", "patches"),
    "vars": ("vars", "replacements"),
}
_BUILD_METADATA = ("originAnnotations", "transformerAnnotations", "managedByLabel")


def notices(kustomization: Kustomization, *, is_top: bool) -> Iterator[Result]:
    at = kustomization.at
    for attribute in sorted(_DEPRECATED.keys() & vars(kustomization).keys()):
        field, successor = _DEPRECATED[attribute]
        yield Result(
            "info", "field-deprecated", f"{field} is deprecated", at.child(field), f"use {successor}"
        )
    for entry in kustomization.build_metadata if is_top else ():
        if entry not in _BUILD_METADATA:
            help = did_you_mean(entry, _BUILD_METADATA)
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
    yield from _overruled_options(kustomization)
    yield from _missing_counts(kustomization)
    yield from _overridden_entries(kustomization)
    if not is_top and kustomization.sort_options:
        message = "sortOptions counts only in the top kustomization"
        yield Result("info", "field-ignored", message, at.child("sortOptions"))


def _overruled_options(kustomization: Kustomization) -> Iterator[Result]:
    if "generator_options" not in vars(kustomization):
        return
    shared = kustomization.generator_options
    generators = (*kustomization.config_map_generator, *kustomization.secret_generator)
    for generator in generators:
        for attribute, field in (
            ("disable_name_suffix_hash", "disableNameSuffixHash"),
            ("immutable", "immutable"),
        ):
            if getattr(shared, attribute) and vars(generator.options).get(attribute) is False:
                message = f'"{field}: false" is ignored, since generatorOptions sets it to true'
                help = "take it out of generatorOptions, and set it on the entries that need it"
                yield Result("warning", "field-ignored", message, generator.options.at.child(field), help)


def _missing_counts(kustomization: Kustomization) -> Iterator[Result]:
    for replica in kustomization.replicas:
        if "count" not in vars(replica):
            message = f'the entry has no count, so "{replica.name}" is scaled to 0'
            yield Result("warning", "write-erases", message, replica.at, "give a count")


def _overridden_entries(kustomization: Kustomization) -> Iterator[Result]:
    """Yield a warning for each entry that sets what an earlier one set, to another value."""
    settings: list[tuple[str, object, Place]] = [
        (f'the count of "{each.name}"', each.count, each.at) for each in kustomization.replicas
    ]
    for image in (*kustomization.images, *kustomization.image_tags):
        if (image.new_tag or image.digest) and not image.new_name:
            settings.append((f'the tag of "{image.name}"', (image.new_tag, image.digest), image.at))
    for entry in kustomization.labels:
        if not entry.fields:
            reach = (
                " in selectors"
                if entry.include_selectors
                else " in templates"
                if entry.include_templates
                else ""
            )
            settings += [(f'the label "{key}"{reach}', text, entry.at) for key, text in entry.pairs.items()]
    at = kustomization.at.child("commonLabels")
    settings += [
        (f'the label "{key}" in selectors', text, at) for key, text in kustomization.common_labels.items()
    ]
    first: dict[str, object] = {}
    for what, value, at in settings:
        if first.setdefault(what, value) != value:
            yield Result(
                "warning", "entry-undone", f"an earlier entry sets {what} too", at, "remove one of the two"
            )


def _is_joined(literal: Text) -> bool:
    """Return whether a `- key=` inside the value starts a line of the file."""
    if " - " not in literal or not (source := literal.at.source) or literal in source.text:
        return False
    return any(f" - {key}=" in literal for key in re.findall(r"(?m)^ +- ([-.\w]+)=", source.text))
