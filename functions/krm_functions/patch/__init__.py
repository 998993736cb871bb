"""Apply strategic merge and JSON 6902 patches.

The code for each kind is imported when a patch of that kind has a target: imports are most of a small build.
"""

from typing import Any

from krm.base.source import Place
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import is_null
from krm.model.entries import PatchOptions
from krm.model.resources.manifests import resources_from
from krm.model.resources.patterns import matches
from krm.model.resources.resource import CLUSTER_SCOPE
from krm.sdk import InputError, Resource, ResourceList, Selector, function
from krm_functions._shared.package_patches import without_file_annotations

from .config import (
    PatchConfig,
    PatchJson6902Transformer,
    PatchStrategicMergeTransformer,
    PatchTransformer,
    Request,
)
from .copies import copied_values
from .reading import read_patch


@function(
    "patch", PatchTransformer, PatchStrategicMergeTransformer, PatchJson6902Transformer, copies=copied_values
)
def run(items: ResourceList, config: PatchConfig) -> None:
    for request in config.requests():
        documents = read_patch(request.source)
        is_list = bool(documents) and type(documents[0][0]) is list
        if is_list and len(documents) > 1 and any(document for document, _ in documents[1:]):
            message = "only the first document of a JSON patch is applied"
            items.warn("patch-ignored", message, at=documents[1][1], help='remove the "---" between them')
        if isinstance(config, PatchJson6902Transformer) or (is_list and isinstance(config, PatchTransformer)):
            _json_patch(items, request, documents, config)
        else:
            _merge_patches(items, request, _as_resources(documents), config)


def _as_resources(documents: list[tuple[Any, Place]]) -> list[Resource]:
    try:
        return resources_from(documents)
    except InputError as error:
        first = documents[0][0]
        if type(first) is list:
            error.help = "this is a JSON patch; list it under patches:, with a target"
        elif dig(first, "op"):
            error.help = 'a JSON patch is a list; start each operation with "- "'
        elif not (dig(first, "kind") and dig(first, "metadata", "name")):
            error.help = (
                "a merge patch needs kind and metadata.name, even with a target; any name will do then"
            )
        raise


def _json_patch(
    items: ResourceList, request: Request, documents: list[tuple[Any, Place]], config: PatchConfig
) -> None:
    from .json_patch import apply_operations, read_operations
    from .write_audit import WriteAudit

    operations = read_operations(documents, may_be_empty=isinstance(config, PatchTransformer))
    if not operations:
        return
    if request.target is None:
        raise InputError("field-missing", "a JSON patch needs a target", request.at)
    for fields, at in operations:
        if "value" not in fields and fields.get("op") in ("add", "replace"):
            message = f'the operation has no "value", so it writes null at "{fields.get("path")}"'
            items.warn(
                "patch-ignored", message, at=at, help="check the spelling and the indentation of value"
            )
    targets = _targets(items, request.target, request)
    for resource in targets:
        writes = WriteAudit(items, resource, config, is_specific=_is_specific(request, targets))
        if isinstance(config, PatchTransformer):
            resource.remember_name()
        apply_operations(items, resource, operations, writes, like_kustomize=config.like_kustomize)
        writes.report(request.at, is_merge=False)


def _merge_patches(
    items: ResourceList, request: Request, patches: list[Resource], config: PatchConfig
) -> None:
    if request.target and len(patches) > 1:
        message = "a patch with a target must be a single document"
        raise InputError("patch-invalid", message, patches[1].at, "split it, or remove the target")
    for patch in patches:
        patch = without_file_annotations(items, patch)
        targets = _targets(items, request.target, request) if request.target else [_named_by(items, patch)]
        # kustomize takes a detour here that turns the patch's labels and annotations into text.
        as_text = request.target is not None or isinstance(config, PatchStrategicMergeTransformer)
        if targets:
            _merge_patch(items, request, patch, targets, config, as_text=as_text)
        if as_text:
            items.require_unique_ids()


def _merge_patch(
    items: ResourceList,
    request: Request,
    patch: Resource,
    targets: list[Resource],
    config: PatchConfig,
    *,
    as_text: bool,
) -> None:
    from .merge_audit import MergeAudit
    from .strategic import merge_patch
    from .write_audit import WriteAudit, merge_leaves

    options = config.options if isinstance(config, PatchTransformer) else PatchOptions()
    leaves = merge_leaves(patch)
    is_specific = _is_specific(request, targets)
    has_removals = any(not value or is_null(value) or path[-1] == "$patch" for path, value in leaves)
    if patch.body.get("$patch") == "delete" and request.target and not request.target.name:
        from .removals import report_wide_delete

        report_wide_delete(items, patch, request.target, targets)
    for resource in targets:
        writes = WriteAudit(items, resource, config, is_specific=is_specific)
        writes.will_merge(leaves)
        audit = MergeAudit(items, resource, patch)
        if request.target and (is_specific or not leaves):
            audit.check_identity(options, has_other_changes=bool(leaves))
        removals = None
        if has_removals:
            from .removals import Removals

            removals = Removals(audit, is_specific=is_specific)
        if merge_patch(audit, options, metadata_as_text=as_text, like_kustomize=config.like_kustomize):
            if removals:
                removals.report()
            writes.report(patch.at, is_merge=True)


def _is_specific(request: Request, targets: list[Resource]) -> bool:
    """Return whether the patch is for one resource by name, and not for whatever a selector finds."""
    return len(targets) == 1 and (request.target is None or request.target.name not in ("", ".*"))


def _targets(items: ResourceList, target: Selector, request: Request) -> list[Resource]:
    targets = items.select(target)
    if not targets:
        from krm_functions._shared.unmatched import report_unmatched

        message = f"the patch changes nothing: no resource has {target}"
        report_unmatched(items, "patch-unmatched", message, target, request.at)
    if items.schema.kustomize_scopes and not matches(target.namespace, CLUSTER_SCOPE):
        _report_wrong_scopes(items, targets, request)
    return targets


def _report_wrong_scopes(items: ResourceList, targets: list[Resource], request: Request) -> None:
    for each in targets:
        is_assumed_default = not (each.namespace or each.cluster_scoped)
        if is_assumed_default and items.schema.known_scope(each.group, each.version, each.kind):
            message = f'{each} is cluster-scoped, but counts as in the namespace "default" as in kustomize'
            items.warn("scope-wrong", message, at=request.at, help="leave the namespace out", resource=each)


def _named_by(items: ResourceList, patch: Resource) -> Resource:
    found = items.find_by_id(patch)
    if not found:
        from krm_functions._shared.unmatched import help_for_id

        message = f"there is no {patch} to patch"
        raise InputError("target-missing", message, patch.at, help_for_id(items, patch), message)
    if len(found) > 1:
        message = f"the patch could be for {found[0]} or {found[1]}"
        raise InputError("target-ambiguous", message, patch.at, "use the current name, or add a target")
    return found[0]
