"""Write a value, or pairs of strings, wherever field specs say, and warn of what that undoes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from krm.kyaml.scalars import is_null, string_over
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import EARLIER_WRITES, LINKED_PAIRS
from krm.model.resources.field_errors import wrong_type
from krm.model.resources.fieldspec import FieldSpec, fields_at, specs_for, split_escaped, steps_of
from krm.model.resources.resource import Resource
from krm.sdk.declaration.config import Config

if TYPE_CHECKING:
    from krm.sdk.common.outcomes.earlier_writes import Write

_OWN_MAPS = ("metadata/labels", "metadata/annotations")


@lru_cache(maxsize=256)
def _new_value(text: str) -> str:
    return string_over(None, text)


def set_pairs(
    items: ResourceList,
    resource: Resource,
    specs: Sequence[FieldSpec],
    pairs: Mapping[str, str],
    config: Config,
    *,
    link: bool = False,
) -> None:
    """Put the pairs into each map of strings that the specs name, as labels are put into selectors.

    With `link`, a later step that changes a pair in one of those places changes it in all, as in kustomize.
    """
    if not pairs:
        return
    specs = specs_for(resource, specs)
    earlier = _earlier_writes(resource, config, pairs) if EARLIER_WRITES in resource.marks else []
    added_at: dict[str, list[str]] = {}
    overwrites = False
    for spec in specs:
        # kustomize keeps that state in annotations, so there the map exists.
        holds_build_state = link and spec.path == "metadata/annotations" and resource.has_build_state
        create = spec.create or holds_build_state
        found = fields_at(resource, spec.path, create=create)
        if (
            not found
            and "create" not in vars(spec)
            and spec.path.endswith(_OWN_MAPS)
            and (spec.kind or spec.path in _OWN_MAPS)
        ):
            _report_not_created(items, resource, spec)
        for parent, field in found:
            values = parent.get(field)
            if type(values) is not dict:
                if not (is_null(values) or (holds_build_state and values == [])):
                    raise wrong_type(resource, split_escaped(spec.path, "/"), values, "a map")
                if not create:
                    continue
                values = parent[field] = {}
            for key, text in pairs.items():
                if key in values:
                    overwrites = True
                    values[key] = string_over(values[key], text)
                else:
                    added_at.setdefault(key, []).append(spec.path)
                    values[key] = _new_value(text)
    if overwrites and LINKED_PAIRS in resource.marks:
        from krm.sdk.common.linked_pairs import follow_links

        follow_links(items, resource, config.at)
    if link and len(specs) > 1:
        from krm.sdk.common.linked_pairs import add_links

        add_links(resource, pairs, added_at)
    if earlier:
        help = "labels and annotations are added after patches; make the change in an overlay"
        _report_undone(items, resource, earlier, config, help)


def _report_not_created(items: ResourceList, resource: Resource, spec: FieldSpec) -> None:
    """Warn, once for the spec, that it passes over the resources that lack the map."""
    if items.cached_for_function(("not created", id(spec)), lambda: resource) is resource:
        message = f"{resource} has no {spec.path} yet, so it is passed over"
        items.warn("field-ignored", message, at=spec.at, help='add "create: true"', resource=resource)


def set_fields(
    items: ResourceList, resource: Resource, specs: Sequence[FieldSpec], text: str, config: Config
) -> None:
    """Assign `text` to each field that the specs name. Warn if a patch for this one resource had set it."""
    for spec in specs:
        key = steps_of(spec.path)[-1][0]
        earlier = _earlier_writes(resource, config, [key]) if EARLIER_WRITES in resource.marks else []
        for field in spec.fields(resource):
            field.text = text
        if specific := [write for write in earlier if write.is_specific]:
            help = f"this entry runs after patches; set {key} in only one of the two"
            _report_undone(items, resource, specific, config, help)


def _earlier_writes(resource: Resource, config: Config, keys: Iterable[str]) -> "list[Write]":
    from krm.sdk.common.outcomes.earlier_writes import standing_writes

    return [write for key in keys for write in standing_writes(resource, config, key)]


def _report_undone(
    items: ResourceList, resource: Resource, earlier: "list[Write]", config: Config, help: str
) -> None:
    from krm.sdk.common.outcomes.earlier_writes import report_undone

    report_undone(items, resource, earlier, config.at, help)
