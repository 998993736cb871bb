"""The tables of field specs, as a `configurations:` file writes them, and how two sets merge."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from krm.base.errors import InputError
from krm.model.resources.fieldspec import FieldSpec, TypeFilter
from krm.model.schema.kind_order import kind_ranks, type_text
from krm.model.typed.model import Model, fields_of

T = TypeVar("T", bound=TypeFilter)
Specs = tuple[FieldSpec, ...]
_RANKS = kind_ranks()


class NameReference(TypeFilter):
    """A type, and the fields that hold the name of a resource of that type."""

    field_specs: Sequence[FieldSpec] = ()


class FieldTables(Model):
    name_prefix: Sequence[FieldSpec] = ()
    name_suffix: Sequence[FieldSpec] = ()
    namespace: Sequence[FieldSpec] = ()
    common_labels: Sequence[FieldSpec] = ()
    labels: Sequence[FieldSpec] = ()
    template_labels: Sequence[FieldSpec] = ()
    common_annotations: Sequence[FieldSpec] = ()
    name_reference: Sequence[NameReference] = ()
    var_reference: Sequence[FieldSpec] = ()
    images: Sequence[FieldSpec] = ()
    replicas: Sequence[FieldSpec] = ()

    def merged(self, other: "FieldTables") -> "FieldTables":
        tables = {
            name: _merge_sorted(tuple(getattr(self, name)), tuple(getattr(other, name)))
            for name in (field.attribute for field in fields_of(FieldTables))
            if name != "name_reference"
        }
        references = merge_references(self.name_reference, other.name_reference)
        return FieldTables(name_reference=references).replace(**tables)


# Every layer merges the same large default tables again.
@lru_cache(maxsize=256)
def _merge_sorted(existing: Specs, added: Specs) -> Specs:
    return sort_by_type(_merge(existing, added))


def merge_specs(existing: Iterable[FieldSpec], added: Iterable[FieldSpec]) -> Specs:
    return _merge(tuple(existing), tuple(added))


@lru_cache(maxsize=256)
def _merge(existing: Specs, added: Specs) -> Specs:
    """Append each added spec, unless it selects one that is there with the same path."""
    merged = list(existing)
    by_path: dict[str, list[FieldSpec]] = {}
    for spec in merged:
        by_path.setdefault(spec.path, []).append(spec)
    for spec in added:
        rivals = by_path.setdefault(spec.path, [])
        twin = next((old for old in rivals if spec.selects(old.group, old.version, old.kind)), None)
        if twin is None:
            merged.append(spec)
            rivals.append(spec)
        elif twin.create != spec.create:
            message = f'two field specs for "{spec.path}" disagree on "create"'
            at = spec.at if spec.at.source else twin.at
            raise InputError(
                "fieldspec-conflict", message, at, "give both the same value, or narrow one's kind"
            )
    return tuple(merged)


def merge_references(
    existing: Iterable[NameReference], added: Iterable[NameReference]
) -> tuple[NameReference, ...]:
    merged: dict[tuple[str, str, str], NameReference] = {}
    for entry in (*existing, *added):
        target = entry.group, entry.version, entry.kind
        if old := merged.get(target):
            entry = old.replace(field_specs=merge_specs(old.field_specs, entry.field_specs))
        merged[target] = entry
    return sort_by_type(merged.values())


def sort_by_type(entries: Iterable[T]) -> tuple[T, ...]:
    return tuple(
        sorted(entries, key=lambda e: (_RANKS.get(e.kind, 0), type_text(e.group, e.version, e.kind)))
    )
