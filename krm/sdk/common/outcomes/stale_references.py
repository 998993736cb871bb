"""Repair the known references, and report those that were left behind or should have been left alone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from krm.model.items.resource_list import ResourceList
from krm.model.names.references import repair_references
from krm.model.resources.annotation_names import COPIED_VALUES
from krm.model.resources.fieldpath import split_path
from krm.model.resources.resource import Resource
from krm.model.schema.field_tables import NameReference

if TYPE_CHECKING:
    from krm.model.names.stale import StaleReference


def repair_and_report(
    items: ResourceList, table: Sequence[NameReference], *, like_kustomize: bool = False
) -> None:
    if rewrites := repair_references(items, table, like_kustomize=like_kustomize):
        from krm.model.names.misdirected import misdirected

        for referrer, path, message, help in misdirected(items, rewrites):
            items.warn("reference-overreach", message, help=help, resource=referrer, field=path)
    report_stale_references(items)


def report_stale_references(items: ResourceList) -> None:
    if not any(resource.previous or resource.marks for resource in items):
        return
    from krm.model.names.fixed_names import broken_by_renames
    from krm.model.names.stale import stale_references

    references = list(stale_references(items))
    if any(COPIED_VALUES in resource.marks for resource in items):
        # Where a replacement put the text, that is the cause to name.
        copied = _report_stale_copies(items, [each for each in references if each.way == "name"])
        references = [each for each in references if (each.referrer, each.target) not in copied]
    for stale in references:
        help = stale.help(items.has_kustomization)
        items.warn("reference-stale", stale.message, help=help, resource=stale.referrer, field=stale.path)
    for resource, problem, help in broken_by_renames(items):
        items.warn("rename-overreach", problem, help=help, resource=resource, field=("metadata", "name"))


def _report_stale_copies(
    items: ResourceList, references: Sequence["StaleReference"]
) -> set[tuple[Resource, Resource]]:
    """Report what the references do not cover, and return each holder with the source whose id it copied."""
    from krm.model.names.copied_values import stale_copies

    reported = {(each.referrer, each.target) for each in references}
    copied = set()
    for holder, copy, source in stale_copies(items):
        is_identity = copy.source_path in ("metadata.name", "metadata.namespace")
        if is_identity and (holder, source) in reported:
            continue
        if is_identity:
            copied.add((holder, source))
        path = tuple(int(part) if part.isdecimal() else part for part in split_path(copy.target_path))
        if copy.source_path == "metadata.name" and source.needs_hash:
            message = f"{copy.target_path} of {holder} was left behind: what it names is now {source}"
            help = "replacements run before names are hashed; use a var, or set disableNameSuffixHash"
            items.warn("reference-stale", message, help=help, resource=holder, field=path)
            continue
        change = f"{copy.source_path} of {source} changed"
        message = f"{copy.target_path} of {holder} keeps what a replacement copied before {change}"
        help = "a replacement runs in its own layer; repeat it in the layer that changes its source"
        items.warn("copy-stale", message, help=help, resource=holder, field=path)
    return copied
