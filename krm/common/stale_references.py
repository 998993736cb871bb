"""Report the references that were left behind, once the known ones have been repaired."""

from krm.items.resource_list import ResourceList
from krm.names.stale import stale_references


def report_stale_references(items: ResourceList) -> None:
    for stale in stale_references(items):
        items.warn(
            "reference-stale", stale.message, help=stale.help, resource=stale.referrer, field=stale.path
        )
