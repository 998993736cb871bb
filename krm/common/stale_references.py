"""Report the references that were left behind, once the known ones have been repaired."""

from collections.abc import Sequence

from krm.items.resource_list import ResourceList
from krm.names.references import repair_references
from krm.names.stale import stale_references
from krm.schema.field_tables import NameReference


def repair_and_report(
    items: ResourceList, table: Sequence[NameReference], *, like_kustomize: bool = False
) -> None:
    repair_references(items, table, like_kustomize=like_kustomize)
    report_stale_references(items)


def report_stale_references(items: ResourceList) -> None:
    for stale in stale_references(items):
        items.warn(
            "reference-stale", stale.message, help=stale.help, resource=stale.referrer, field=stale.path
        )
