"""Copy a value from one resource into fields of others."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from krm.common.entries import Replacement, ReplacementTarget
from krm.common.linked_pairs import follow_links
from krm.common.package_configs import TargetingConfig
from krm.common.unmatched import nearest_to
from krm.kyaml.model.decoding import decode
from krm.kyaml.model.scalars import parse_plain
from krm.kyaml.model.typed import Text
from krm.kyaml.read.reader import read_document
from krm.names.copied_names import note_copied_name
from krm.resources.patterns import matches
from krm.sdk import InputError, Resource, ResourceList, Selector, function

from .overreach import report_overreach
from .source import source_resource, source_value
from .writing import write_value


class ReplacementTransformer(TargetingConfig):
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
        value, unhashed = parse_plain(replacement.source_value or ""), None
        if source := replacement.source:
            holder = source_resource(items, source)
            value = source_value(holder, source)
            unhashed = holder if holder.needs_hash and source.field_path in ("", "metadata.name") else None
        for target in replacement.targets:
            _replace(items, target, value, unhashed)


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


def _replace(items: ResourceList, target: ReplacementTarget, value: Any, unhashed: Resource | None) -> None:
    """`unhashed` is the resource whose name the value is, if that name is yet to get a hash."""
    for resource in _selected(items, target):
        for path in target.field_paths or [Text.written("metadata.name", target.at)]:
            write_value(resource, path, value, target.options)
            report_overreach(items, resource, path)
            follow_links(items, resource, path.at)
            if unhashed and path != "metadata.name":
                note_copied_name(resource, path, unhashed)
        items.changed(resource)


def _selected(items: ResourceList, target: ReplacementTarget) -> list[Resource]:
    select = target.select
    candidates = items.index.for_selector(select)
    selected = [each for each in candidates if _has_id(select, each) and select.matches_metadata(each)]
    kept = [each for each in selected if not any(_rejects(reject, each) for reject in target.reject)]
    if not kept:
        reason = "reject excludes all that select picks" if selected else f"no resource has {select}"
        help = "fix or remove the entry" if selected else nearest_to(items, select)
        items.warn(
            "replacement-unmatched",
            f"the replacement changes nothing here: {reason}",
            at=select.at,
            help=help,
        )
    return kept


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
