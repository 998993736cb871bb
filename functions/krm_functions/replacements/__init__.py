"""Copy a value from one resource into fields of others."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from krm.kyaml.decoding import decode
from krm.kyaml.model import Text
from krm.kyaml.patterns import matches
from krm.kyaml.reader import read_document
from krm.kyaml.scalars import parse_plain
from krm.sdk import Config, InputError, Resource, ResourceList, Selector, function
from krm.sdk.entries import Replacement, ReplacementTarget
from krm.sdk.linked_pairs import follow_links
from krm.sdk.unmatched import nearest_to

from .source import source_value
from .writing import write_value


class ReplacementTransformer(Config):
    """Apply replacements, in order."""

    replacements: Sequence[Replacement] = ()

    def paths(self) -> Iterable[Text]:
        return [replacement.path for replacement in self.replacements if replacement.path]


@function("replacements", ReplacementTransformer)
def run(items: ResourceList, config: ReplacementTransformer) -> None:
    for replacement in _expanded(config):
        if not replacement.targets or (replacement.source is None) == (replacement.source_value is None):
            message = "a replacement needs targets, and either a source or a sourceValue"
            raise InputError("field-missing", message, replacement.at)
        source = replacement.source
        value = source_value(items, source) if source else parse_plain(replacement.source_value or "")
        for target in replacement.targets:
            _replace(items, target, value)


def _expanded(config: ReplacementTransformer) -> Iterator[Replacement]:
    for replacement in config.replacements:
        if not replacement.path:
            yield replacement
            continue
        document, at = read_document(config.file(replacement.path))
        if type(document) is list:
            yield from (decode(Replacement, entry, at.child(index)) for index, entry in enumerate(document))
        else:
            yield decode(Replacement, document, at)


def _replace(items: ResourceList, target: ReplacementTarget, value: Any) -> None:
    select = target.select
    selected = [each for each in items.index.for_selector(select) if _has_id(select, each)]
    selected = [each for each in selected if select.matches_metadata(each)]
    if not selected:
        message = f"the replacement changes nothing here: no resource has {select}"
        items.warn("replacement-unmatched", message, at=select.at, help=nearest_to(items, select))
    for resource in selected:
        if not any(_rejects(reject, resource) for reject in target.reject):
            for path in target.field_paths or [Text.written("metadata.name", target.at)]:
                write_value(resource, path, value, target.options)
                follow_links(items, resource, path.at)
            items.changed(resource)


def _has_id(selector: Selector, resource: Resource) -> bool:
    """Whether one of the resource's ids, old or current, matches in all its parts."""
    ids = [*resource.previous, (resource.kind, resource.name, resource.namespace)]
    return any(
        selector.matches_type(resource, kind)
        and matches(selector.name, name)
        and matches(selector.namespace, space)
        for kind, name, space in ids
    )


def _rejects(reject: Selector, resource: Resource) -> bool:
    by_id = any((reject.group, reject.version, reject.kind, reject.name, reject.namespace))
    by_metadata = bool(reject.label_selector or reject.annotation_selector)
    return (by_id and _has_id(reject, resource)) or (by_metadata and reject.matches_metadata(resource))
