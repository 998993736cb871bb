"""Add labels, and optionally selectors that use them."""

from collections.abc import Mapping, Sequence

from krm.kyaml.nodes import Map, dig, in_metadata
from krm.kyaml.scalars import string_over
from krm.model.resources.fieldspec import FieldSpec, find_fields, specs_for
from krm.model.schema.default_fields import default_tables
from krm.model.typed.model import EMPTY
from krm.sdk import Config, Resource, ResourceList, function
from krm.sdk.common.outcomes.pods import Pods
from krm.sdk.common.string_maps import set_pairs

from .narrowed_selectors import Narrowing


class LabelTransformer(Config):
    """Add labels to `metadata`, and to whatever else is asked for."""

    like_kustomize: bool = False
    """Link the places that get a label, so that a later step which changes one changes all."""
    labels: Mapping[str, str] = EMPTY
    include_templates: bool = False
    """Also label pod templates."""
    include_selectors: bool = False
    """Also label pod templates and selectors. A workload's selector cannot change once it is deployed."""
    field_specs: Sequence[FieldSpec] | None = None
    """Exactly the fields to label, instead of the choices above."""
    like_kpt: bool = False
    """In a selector that is never created, such as a NetworkPolicy's, change only the keys that it has.

    Do not create a pod template in a workload that has none.
    """

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        return {"labels": dict(pairs), "includeSelectors": True, "likeKpt": True}


@function("labels", LabelTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: LabelTransformer) -> None:
    if not config.labels:
        return
    pods = Pods(items)
    if not _changes_a_value(items, pods, config.labels):
        _add_labels(items, pods, config)
        return
    from .missed_selectors import SelectionBefore

    before = SelectionBefore(items)
    _add_labels(items, pods, config)
    before.report(config.labels, config.at)


def _changes_a_value(items: ResourceList, pods: Pods, labels: Mapping[str, str]) -> bool:
    """Return whether an item or its pods have one of the keys already, with another value."""
    for present in (*[in_metadata(each.body, "labels") for each in items], *pods.labels.values()):
        if type(present) is not dict:
            continue
        for key in labels.keys() & present.keys():
            if present[key] != labels[key]:
                return True
    return False


def _add_labels(items: ResourceList, pods: Pods, config: LabelTransformer) -> None:
    specs = _field_specs(config)
    narrowing = Narrowing(items, pods, specs, config.labels, config.at)
    for resource in items:
        selected = specs_for(resource, specs)
        if config.like_kpt:
            _overwrite_present(resource, [spec for spec in selected if not spec.create], config.labels)
            selected = tuple(spec for spec in selected if spec.create and _has_template(resource, spec))
        narrowing.check(resource, selected)
        set_pairs(items, resource, selected, config.labels, config, link=config.like_kustomize)


def _has_template(resource: Resource, spec: FieldSpec) -> bool:
    """Return False if labelling the field would create a template that the resource lacks."""
    holder = spec.path.removesuffix("/metadata/labels").split("/")
    return holder[-1] not in ("template", "jobTemplate") or type(dig(resource.body, *holder)) is dict


def _overwrite_present(resource: Resource, specs: Sequence[FieldSpec], labels: Mapping[str, str]) -> None:
    for parent, field in find_fields(resource, specs):
        selector = parent[field]
        if type(selector) is dict:
            selector |= {
                key: string_over(selector[key], text) for key, text in labels.items() if key in selector
            }


def _field_specs(config: LabelTransformer) -> Sequence[FieldSpec]:
    if config.field_specs is not None:
        return config.field_specs
    if config.include_selectors:
        return default_tables().common_labels
    if config.include_templates:
        return default_tables().template_labels
    return [FieldSpec(path="metadata/labels", create=True)]
