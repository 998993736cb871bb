"""Declare which values the replacements copy, for the masking of Secrets."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from krm.kyaml.nodes import copy
from krm.kyaml.scalars import text_of
from krm.model.entries import FieldOptions, Replacement, ReplacementSource, ReplacementTarget
from krm.model.masking.notes import Copy
from krm.model.resources.fieldpath import MISSING, find_slots, lookup, split_path
from krm.sdk import InputError, ResourceList
from krm.sdk.declaration.copies import is_secret_field, receiver

from .selection import has_id
from .source import source_resource


def copied_values(items: ResourceList, replacements: Iterable[Replacement]) -> Iterator[Copy]:
    """Yield what each replacement will copy. None has run yet, so one may read what another is to write."""
    to_be_written: dict[str, Copy] = {}
    for replacement in replacements:
        source = replacement.source
        if source is None or not (source.options.delimiter or _may_hold_secret(source) or to_be_written):
            continue
        fields = [split_path(path) for target in replacement.targets for path in target.field_paths]
        keys = [key for target in replacement.targets for key in _receivers(items, target)] or ["name"]
        found = _read(items, source, keys)
        if earlier := to_be_written.get(".".join(split_path(source.field_path))):
            pieces = _pieces(earlier.value, source.options)
            found.append(Copy(pieces, from_secret=True, keys=keys))
        for each in found:
            yield each
            if each.from_secret:
                to_be_written |= dict.fromkeys(map(".".join, fields), each)


def _receivers(items: ResourceList, target: ReplacementTarget) -> Iterator[str]:
    for field in filter(None, map(split_path, target.field_paths)):
        if field[-3::2] != ("env", "value"):
            yield field[-1]
            continue
        for resource in filter(partial(has_id, target.select), items.index.for_selector(target.select)):
            try:
                slots = find_slots(resource.body, field)
            except InputError:
                slots = []
            created = {"name": field[-2].removeprefix("[name=").removesuffix("]")}
            yield from (receiver(resource, field, each) for each, _ in slots or [(created, "")])


def _may_hold_secret(source: ReplacementSource) -> bool:
    """Say, without a search for it, whether the source may be a Secret or have one nested in it."""
    return source.kind != "ConfigMap" and bool({"data", "stringData"} & set(source.field_path.split(".")))


def _read(items: ResourceList, source: ReplacementSource, keys: list[str]) -> list[Copy]:
    if not source.field_path:  # a name
        return []
    with suppress(InputError, IndexError):
        holder, field = source_resource(items, source), split_path(source.field_path)
        if (found := lookup(holder.body, field)) is not MISSING:
            original = copy(found)
            value = _pieces(original, source.options)[source.options.index if source.options.delimiter else 0]
            from_secret = is_secret_field(holder, field)
            return [Copy(value, original=original, from_secret=from_secret, keys=keys)]
    return []


def _pieces(value: Any, options: FieldOptions) -> list[Any]:
    return text_of(value).split(options.delimiter) if options.delimiter else [value]
