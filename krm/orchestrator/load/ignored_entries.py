"""Entries of a kustomization that, as written, do nothing or are overruled by another of its entries."""

from collections.abc import Iterator

from krm.base.source import Place
from krm.model.items.results import Result
from krm.orchestrator.load.kustomization import Kustomization

# What an entry sets, in words, then the value and the entry.
Setting = tuple[str, object, Place]
_OPTIONS = {"disable_name_suffix_hash": "disableNameSuffixHash", "immutable": "immutable"}


def ignored_entries(k: Kustomization) -> Iterator[Result]:
    for replica in k.replicas:
        if "count" not in vars(replica):
            message = f'the entry has no count, so "{replica.name}" is scaled to 0'
            yield Result("warning", "write-erases", message, replica.at, "give a count")
    if k.config_map_generator or k.secret_generator:
        yield from _overruled_options(k)
    first: dict[str, object] = {}
    for what, value, at in _settings(k):
        if first.setdefault(what, value) != value:
            message = f"an earlier entry sets {what} too"
            yield Result("warning", "entry-undone", message, at, "remove one of the two")


def _overruled_options(k: Kustomization) -> Iterator[Result]:
    labels = {key: text for entry in k.labels for key, text in entry.pairs.items()} | dict(k.common_labels)
    for generator in (*k.config_map_generator, *k.secret_generator):
        options = generator.options
        for attribute, field in _OPTIONS.items():
            if getattr(k.generator_options, attribute) and vars(options).get(attribute) is False:
                message = f'"{field}: false" is ignored, since generatorOptions sets it to true'
                help = "take it out of generatorOptions, and set it on the entries that need it"
                yield Result("warning", "field-ignored", message, options.at.child(field), help)
        for field, own, common in (
            ("labels", options.labels, labels),
            ("annotations", options.annotations, k.common_annotations),
        ):
            for key in own:
                if common.get(key, own[key]) != own[key]:
                    message = f'"{key}" is overwritten by the {field} that this kustomization gives to all'
                    help = "use another key, or set it under patchesJson6902:, which runs later"
                    yield Result("warning", "entry-undone", message, options.at.child(field, key), help)


def _settings(k: Kustomization) -> Iterator[Setting]:
    """Yield what the entries set, in the order in which they run."""
    for replica in k.replicas:
        yield f'the count of "{replica.name}"', replica.count, replica.at
    renamed: dict[str, str] = {}  # by the name that an entry gave an image, the one that it had first
    for image in (*k.images, *k.image_tags):
        name = renamed.get(image.name, image.name)
        if image.new_tag or image.digest:
            yield f'the tag of "{name}"', (image.new_tag, image.digest), image.at
        if image.new_name not in ("", image.name):
            if image.name in renamed:
                yield f'the name of "{name}"', image.name, image.at
                yield f'the name of "{name}"', image.new_name, image.at
            renamed[image.new_name] = name
    for entry in k.labels:
        reach = " in templates" if entry.include_templates else ""
        reach = " in selectors" if entry.include_selectors else reach
        for key, text in () if entry.fields else entry.pairs.items():
            yield f'the label "{key}"{reach}', text, entry.at
    for key, text in k.common_labels.items():
        yield f'the label "{key}" in selectors', text, k.at.child("commonLabels")
