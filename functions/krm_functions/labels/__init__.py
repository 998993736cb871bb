"""Add labels, and optionally selectors that use them."""

from collections.abc import Mapping, Sequence

from krm.common.string_maps import PairsConfig, set_pairs
from krm.kyaml.model.nodes import Map
from krm.kyaml.model.scalars import string_over
from krm.kyaml.model.typed import EMPTY
from krm.resources.fieldspec import FieldSpec, find_fields, specs_for
from krm.schema.default_fields import default_tables
from krm.sdk import Config, Resource, ResourceList, function

from .foreign_selectors import report_foreign_selectors
from .service_selectors import report_service_selector


class LabelTransformer(PairsConfig):
    """Add labels to `metadata`, and to whatever else is asked for."""

    labels: Mapping[str, str] = EMPTY
    include_templates: bool = False
    """Also label pod templates."""
    include_selectors: bool = False
    """Also label pod templates and selectors. A workload's selector cannot change once it is deployed."""
    field_specs: Sequence[FieldSpec] | None = None
    """Exactly the fields to label, instead of the choices above."""
    like_kpt: bool = False
    """In a selector that is never created, such as a NetworkPolicy's, change only the keys that it has."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        return {"labels": dict(pairs), "includeSelectors": True, "likeKpt": True}


class SetLabels(Config):
    """The config of kpt's set-labels, which always includes selectors."""

    labels: Mapping[str, str]

    def normalized(self) -> Config:
        return LabelTransformer(**vars(self), include_selectors=True)


@function("labels", LabelTransformer, SetLabels, idempotent=True)
def run(items: ResourceList, config: LabelTransformer) -> None:
    specs = _field_specs(config)
    for resource in items if config.labels else ():
        selected = specs_for(resource, specs)
        if config.like_kpt:
            _overwrite_present(resource, [spec for spec in selected if not spec.create], config.labels)
            selected = tuple(spec for spec in selected if spec.create)
        for spec in selected:
            report_foreign_selectors(items, resource, spec.path, config.labels, config.at)
            if resource.kind == "Service" and spec.path == "spec/selector":
                report_service_selector(items, resource, specs, config.labels, config.at)
        set_pairs(items, resource, selected, config.labels, config)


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
