"""Point references at the current names of resources that were renamed, hashed or moved."""

from collections.abc import Sequence

from krm.model.schema.default_fields import default_tables
from krm.model.schema.field_tables import NameReference, merge_references
from krm.sdk import Config, InputError, ResourceList, function
from krm.sdk.common.outcomes.stale_references import repair_and_report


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
    if items.schema.kustomize_scopes:  # only with --compat, since some kinds may have such names
        _refuse_commas_in_former_names(items)
    repair_and_report(items, table, like_kustomize=config.like_kustomize)


def _refuse_commas_in_former_names(items: ResourceList) -> None:
    for resource in items:
        if any("," in former.name for former in resource.previous):
            message = f"a name of {resource} has a comma, over which kustomize crashes"
            raise InputError("field-value", message, resource.at, "build without --compat")
