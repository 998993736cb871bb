"""Merge one strategic merge patch into one resource."""

from krm.common.entries import PatchOptions
from krm.common.linked_pairs import follow_links
from krm.kyaml.model import nodes
from krm.kyaml.model.scalars import is_null, needs_quotes, string_over, untyped_over
from krm.resources.fieldpath import MISSING
from krm.resources.merge import Merger, Rules
from krm.resources.resource import string_map
from krm.sdk import InputError, Resource

from .audit import Audit


def merge_patch(audit: Audit, options: PatchOptions, *, metadata_as_text: bool, like_kustomize: bool) -> bool:
    """Merge the audit's patch into its resource. Return false if that deleted it, or did nothing."""
    items, resource, patch = audit.items, audit.resource, audit.patch

    def rules_of_type(api_version: str, kind: str) -> Rules | None:
        group, _, version = api_version.rpartition("/")
        return items.schema.merge_rules(group, version, kind)

    may_rename, may_retype = options.allow_name_change, options.allow_kind_change
    changes = Resource(nodes.copy(patch.body))
    if metadata_as_text:
        changes.body["apiVersion"] = resource.api_version
    for field in ("labels", "annotations"):
        if metadata_as_text or (field == "annotations" and (may_rename or may_retype)):
            audit.nulls_as_text(field)
            changes.join_repeated(field)
            pairs = string_map(nodes.in_metadata(changes.body, field))
            changes.set_metadata(field, {key: string_over(None, text) for key, text in pairs.items()})
    if may_rename or may_retype:
        resource.remember_name()
    loses_state = _replaces_annotations(changes.body)

    merger = Merger(rules_of_type)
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
    audit.lists(merger.changes)
    audit.directives()
    if loses_state:
        resource.forget_build_state()
    if not may_retype:
        body["kind"] = string_over(body.get("kind"), resource.kind)
    kept = (
        {"namespace": resource.namespace}
        if may_rename
        else {"namespace": resource.namespace, "name": resource.name}
    )
    for field, text in kept.items():
        merged = nodes.in_metadata(body, field)
        restored = string_over(merged, text)
        # kustomize writes these back without a type. Its merge has quoted only a string that it passed over.
        is_passed_over = type(merged) is str and nodes.in_metadata(changes.body, field) is None
        if like_kustomize and text and merged is not None and not (is_passed_over and needs_quotes(text)):
            restored = untyped_over(merged, text)
        resource.set_metadata(field, restored)
    follow_links(items, resource, patch.at)
    items.changed(resource)
    return True


def _replaces_annotations(patch: nodes.Map) -> bool:
    """kustomize keeps name history and the wish for a hash in annotations, and loses them with those."""
    metadata = patch.get("metadata")
    if type(metadata) is not dict:
        return False
    directives = (metadata.get("$patch"), nodes.dig(metadata, "annotations", "$patch"))
    return is_null(metadata.get("annotations", {})) or "replace" in directives or "delete" in directives
