"""Point references at the current names of resources that were renamed, hashed or moved."""

from collections.abc import Sequence

from krm.common.outcomes.stale_references import repair_and_report
from krm.schema.default_fields import default_tables
from krm.schema.field_tables import NameReference, merge_references
from krm.sdk import Config, ResourceList, function


class NameReferenceTransformer(Config):
    """Repair references, using the name history that the items carry."""

    name_reference: Sequence[NameReference] = ()
    """Fields that hold a name, besides those that kustomize knows."""
    like_kustomize: bool = False
    """Write a name or namespace such as `123` as a number, where the old one had no quotes."""


@function("name-reference", NameReferenceTransformer, copies=False)
def run(items: ResourceList, config: NameReferenceTransformer) -> None:
    table = default_tables().name_reference
    if config.name_reference:
        table = merge_references(table, config.name_reference)
    repair_and_report(items, table, like_kustomize=config.like_kustomize)
