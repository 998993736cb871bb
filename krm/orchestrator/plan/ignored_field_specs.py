"""Warn of field specs that are written so that they can match nothing."""

from collections.abc import Container, Iterator

from krm.base.source import Source
from krm.model.items.results import Result
from krm.model.resources.fieldspec import FieldSpec
from krm.model.schema.field_tables import FieldTables
from krm.model.typed.model import fields_of
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.operations import Step

_TOP_FIELDS = ("data.", "metadata.", "spec.")


def ignored_field_specs(
    kustomization: Kustomization, tables: FieldTables, configurations: list[Source], transformers: list[Step]
) -> Iterator[Result]:
    """Check the specs under `labels:`, in the files of `configurations:` and in the transformers."""
    specs = [spec for entry in kustomization.labels for spec in entry.fields]
    specs += [spec for step in transformers for spec in getattr(step.config, "field_specs", None) or ()]
    specs += _declared_in(tables, {file.name for file in configurations}) if configurations else ()
    for spec in specs:
        if isinstance(spec, FieldSpec) and (mistake := _mistake_in(spec)):
            field, help = mistake
            message = f'no resource has the {field} "{getattr(spec, field)}", so this field spec misses'
            yield Result("warning", "field-ignored", message, spec.at.child(field), help)


def _declared_in(tables: FieldTables, files: Container[str]) -> Iterator[FieldSpec]:
    for field in fields_of(FieldTables):
        for entry in getattr(tables, field.attribute):
            for spec in [entry] if isinstance(entry, FieldSpec) else entry.field_specs:
                if spec.at.source and spec.at.source.name in files:
                    yield spec


def _mistake_in(spec: FieldSpec) -> tuple[str, str] | None:
    """Return the field of the spec that is wrong, and the fix."""
    if spec.path.startswith(_TOP_FIELDS):
        return "path", 'join the field names with "/"'
    if any(part.isdecimal() or part == "*" or "=" in part for part in spec.path.split("/")[1:-1]):
        return "path", "leave out the index: every element of a list is entered"
    if spec.kind[:1].islower() or not set(spec.kind).isdisjoint("*|,"):
        return "kind", "a kind is matched as it is written, capitals included; leave it out to match all"
    if "/" in spec.version:
        return "version", "give group and version apart"
    return None
