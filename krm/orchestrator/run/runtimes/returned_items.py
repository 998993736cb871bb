"""Take what a third-party generator, transformer or validator returned into the items, as kustomize does."""

from collections.abc import Iterable, Mapping

from krm.base.errors import InputError
from krm.kyaml.nodes import Map, to_json_data
from krm.model.resources.annotation_names import BEHAVIOR, PLUGIN_BEHAVIOR, PLUGIN_NEEDS_HASH
from krm.model.resources.resource import Resource
from krm.sdk import ResourceList
from krm.sdk.common.generator_merging import add_generated
from krm.sdk.runner.hosts import PATHS

_GO_BOOLEANS = {
    **dict.fromkeys(("1", "t", "T", "true", "True", "TRUE"), True),
    **dict.fromkeys(("0", "f", "F", "false", "False", "FALSE"), False),
}


def take_generated(items: ResourceList, generated: Iterable[Resource], *, kustomize_merge: bool) -> None:
    for resource in generated:
        annotations = resource.annotations
        needs_hash, behavior = (
            annotations.pop(PLUGIN_NEEDS_HASH, "false"),
            annotations.pop(PLUGIN_BEHAVIOR, ""),
        )
        if needs_hash not in _GO_BOOLEANS:
            annotation = f'{PLUGIN_NEEDS_HASH}: "{needs_hash}"'
            message = f"the generated {resource} has {annotation}, which is not true or false"
            raise InputError("function-output", message, resource.at)
        resource.set_metadata("annotations", annotations)
        resource.needs_hash |= _GO_BOOLEANS[needs_hash]
        resource.marks = resource.marks | {
            BEHAVIOR: behavior if behavior in ("create", "merge", "replace") else "unspecified"
        }
        add_generated(items, resource, kustomize_merge=kustomize_merge)


def take_transformed(items: ResourceList, origins: Mapping[Resource, Resource | None]) -> None:
    """Make the returned resources the items. One that keeps its id keeps its place; others go last."""
    returned = _by_id(items, origins)
    kept = {old: returned.pop(old.id) for old in items if old.id in returned}
    for new in returned.values():
        origin = origins[new]
        kept[new if origin is None or origin in kept else origin] = new
    for resource, new in kept.items():
        for slot in set(Resource.__slots__) - {"at"}:
            setattr(resource, slot, getattr(new, slot))
    items.replace_all(kept)


def take_validated(items: ResourceList, origins: Mapping[Resource, Resource | None]) -> None:
    """Take a validator's output, without what only the trip changed, such as the spelling of a number."""
    returned = _by_id(items, origins)
    for old in items:
        if (new := returned.get(old.id)) and _comparable(new) == _comparable(old):
            labels, new.body = new.labels, old.copy().body
            if labels != old.labels:
                new.set_metadata("labels", labels)
    if items:  # else it was sent its config alone
        take_transformed(items, origins)


def _by_id(items: ResourceList, resources: Iterable[Resource]) -> dict[tuple[str, ...], Resource]:
    returned = ResourceList(resources, items.schema)
    returned.require_unique_ids()
    return {resource.id: resource for resource in returned}


def _comparable(resource: Resource) -> Map:
    twin = Resource(to_json_data(resource.body))
    twin.set_metadata("labels", {})
    twin.set_metadata("annotations", {k: v for k, v in resource.annotations.items() if k not in PATHS})
    return twin.body
