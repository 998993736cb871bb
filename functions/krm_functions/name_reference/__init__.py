"""Point references at the current names of resources that were renamed, hashed or moved."""

from collections.abc import Sequence

from krm.common.stale_references import report_stale_references
from krm.names.references import repair_references
from krm.schema.default_fields import default_tables
from krm.schema.field_tables import NameReference, merge_references
from krm.sdk import Config, ResourceList, function


class NameReferenceTransformer(Config):
    """Repair references, using the name history that the items carry."""

    name_reference: Sequence[NameReference] = ()
    """Fields that hold a name, besides those that kustomize knows."""


@function("name-reference", NameReferenceTransformer)
def run(items: ResourceList, config: NameReferenceTransformer) -> None:
    table = default_tables().name_reference
    repair_references(
        items, merge_references(table, config.name_reference) if config.name_reference else table
    )
    report_stale_references(items)
