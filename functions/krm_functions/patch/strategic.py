"""Merge one strategic merge patch into one resource."""

from typing import Any

from krm.base.source import keys_in
from krm.kyaml import nodes
from krm.kyaml.scalars import gets_quotes, is_null, string_over, untyped_over
from krm.model.entries import PatchOptions
from krm.model.resources.annotation_names import LINKED_PAIRS
from krm.model.resources.fieldpath import MISSING
from krm.model.resources.merge import ListChange, Merger
from krm.model.resources.resource import string_map
from krm.sdk import InputError, Resource
from krm.sdk.common.linked_pairs import cut_links, follow_links

from .merge_audit import MergeAudit


def merge_patch(
    audit: MergeAudit, options: PatchOptions, *, metadata_as_text: bool, like_kustomize: bool
) -> bool:
    """Merge the audit's patch into its resource. Return false if that deleted it, or did nothing."""
    items, resource, patch = audit.items, audit.resource, audit.patch

    may_rename, may_retype = options.allow_name_change, options.allow_kind_change
    changes = Resource(nodes.copy(patch.body), patch.at)
    if metadata_as_text:
        changes.body["apiVersion"] = resource.api_version
    for field in ("labels", "annotations"):
        if metadata_as_text or (field == "annotations" and (may_rename or may_retype)):
            audit.check_nulls_as_text(field)
            _as_text(changes, field, bare_keys=like_kustomize and field == "labels")
    if may_rename or may_retype:
        resource.remember_name()
    loses_state = _replaces_annotations(changes.body)

    merger = Merger(items.schema.merge_rules)
    try:
        merged = merger.merge(resource.body, changes.body)
    except InputError as error:
        error.message = f"cannot patch {resource}: {error.message}"
        error.at = patch.at.child(*error.at.path) if error.at else patch.at
        raise
    if merged is not MISSING and merged is not resource.body:
        audit.warn(
            "patch-ignored", ("$patch",), "is ignored, and the patch with it", "replace each field instead"
        )
        return False
    if merged is MISSING or not merged:
        items.remove(resource)
        return False
    body = resource.body
    audit.check_lists(merger.changes)
    audit.check_directives()
    if like_kustomize and items.schema.has_listed_schemas and not items.schema.kustomize_scopes:
        from .departures import note_departures

        note_departures(audit, merger.changes)
    if loses_state:
        resource.forget_build_state()
    if not may_retype:
        body["kind"] = string_over(body.get("kind"), resource.kind)
    for field in ("namespace",) if may_rename else ("namespace", "name"):
        _restore(resource, field, changes, like_kustomize)
    if LINKED_PAIRS in resource.marks:
        _unlink_replaced(resource, patch, merger.changes)
    follow_links(items, resource, patch.at)
    items.changed(resource)
    return True


def _unlink_replaced(resource: Resource, patch: Resource, changes: list[ListChange]) -> None:
    """Forget the links into the lists and maps that the patch has replaced whole."""
    lists = [change.path for change in changes if change.keys is None]
    maps = [
        path[:-1] for path, value in nodes.leaves(patch.body) if (path[-1], value) == ("$patch", "replace")
    ]
    for path in (*lists, *maps):
        cut_links(resource, only_at="/".join(keys_in(path)))


def _as_text(patch: Resource, field: str, *, bare_keys: bool) -> None:
    """Turn the patch's labels or annotations into text."""
    patch.join_repeated(field)
    pairs: dict[Any, str] = {}
    for key, text in string_map(nodes.in_metadata(patch.body, field)).items():
        name = nodes.key_without_quotes(key, patch.at.child("metadata", field)) if bare_keys else key
        pairs[name] = string_over(None, text)
    patch.set_metadata(field, pairs)


def _restore(resource: Resource, field: str, patch: Resource, like_kustomize: bool) -> None:
    """Write back the name or namespace that the resource had before the merge."""
    text, merged = getattr(resource, field), nodes.in_metadata(resource.body, field)
    # kustomize writes it without a type. Its merge has put quotes only around a string that it passed over.
    has_quotes = type(merged) is str and nodes.in_metadata(patch.body, field) is None and gets_quotes(text)
    is_untyped = like_kustomize and text and merged is not None and not has_quotes
    resource.set_metadata(field, (untyped_over if is_untyped else string_over)(merged, text))


def _replaces_annotations(patch: nodes.Map) -> bool:
    """Return whether the patch replaces or deletes all annotations.

    kustomize keeps name history and the wish for a hash in annotations, and loses them with those.
    """
    metadata = nodes.map_at(patch, "metadata")
    directives = (metadata.get("$patch"), nodes.dig(metadata, "annotations", "$patch"))
    return is_null(metadata.get("annotations", {})) or "replace" in directives or "delete" in directives
