"""Apply strategic merge and JSON 6902 patches."""

from krm.common.entries import PatchOptions
from krm.common.package_patches import without_file_annotations
from krm.common.unmatched import nearest_to
from krm.resources.manifests import resources_from
from krm.sdk import InputError, Resource, ResourceList, Selector, function

from .config import (
    PatchConfig,
    PatchJson6902Transformer,
    PatchStrategicMergeTransformer,
    PatchTransformer,
    Request,
)
from .json_patch import Operation, apply_operations, read_operations
from .reading import read_patch
from .strategic import merge_patch


@function("patch", PatchTransformer, PatchStrategicMergeTransformer, PatchJson6902Transformer)
def run(items: ResourceList, config: PatchConfig) -> None:
    for request in config.requests():
        documents = read_patch(request.source)
        is_list = bool(documents) and type(documents[0][0]) is list
        if isinstance(config, PatchJson6902Transformer):
            _json_patch(items, request, read_operations(documents, may_be_empty=False), config)
        elif is_list and isinstance(config, PatchTransformer):
            _json_patch(items, request, read_operations(documents, may_be_empty=True), config)
        else:
            _merge_patches(items, request, resources_from(documents), config)


def _json_patch(
    items: ResourceList, request: Request, operations: list[Operation], config: PatchConfig
) -> None:
    if not operations:
        return
    if request.target is None:
        raise InputError("field-missing", "a JSON patch needs a target", request.at)
    for resource in _targets(items, request.target, request):
        if isinstance(config, PatchTransformer):
            resource.remember_name()
        apply_operations(items, resource, operations, restyle=config.like_kustomize)


def _merge_patches(
    items: ResourceList, request: Request, patches: list[Resource], config: PatchConfig
) -> None:
    options = config.options if isinstance(config, PatchTransformer) else PatchOptions()
    if request.target and len(patches) > 1:
        message = "a patch with a target must be a single document"
        raise InputError("patch-invalid", message, patches[1].at, "split it, or remove the target")
    for patch in patches:
        patch = without_file_annotations(items, patch)
        targets = _targets(items, request.target, request) if request.target else [_named_by(items, patch)]
        # kustomize takes a detour here that turns the patch's labels and annotations into text.
        as_text = request.target is not None or isinstance(config, PatchStrategicMergeTransformer)
        for resource in targets:
            merge_patch(items, resource, patch, options, metadata_as_text=as_text)
        if as_text:
            items.require_unique_ids()


def _targets(items: ResourceList, target: Selector, request: Request) -> list[Resource]:
    targets = items.select(target)
    if not targets:
        message = f"the patch changes nothing: no resource has {target}"
        items.warn("patch-unmatched", message, at=request.at, help=nearest_to(items, target))
    return targets


def _named_by(items: ResourceList, patch: Resource) -> Resource:
    found = items.find_by_id(patch)
    if not found:
        raise InputError(
            "target-missing", f"there is no {patch} to patch", patch.at, items.help_for_missing(patch)
        )
    if len(found) > 1:
        message = f"the patch could be for {found[0]} or {found[1]}"
        raise InputError("target-ambiguous", message, patch.at, "use the current name, or add a target")
    return found[0]
