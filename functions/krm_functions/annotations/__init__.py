"""Add annotations to resources and their pod templates."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from krm.sdk import Config, FieldSpec, InputError, ResourceList, default_field_specs, function, set_pairs


class AnnotationsTransformer(Config):
    """Add annotations."""

    like_kustomize: bool = False
    """Link the places that get a pair, so that a later step which changes one changes all."""
    annotations: Mapping[str, str] = MappingProxyType({})
    field_specs: Sequence[FieldSpec] | None = None
    """Exactly the fields to annotate. By default `metadata` and the templates of workloads."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {"annotations": dict(pairs)}


class SetAnnotations(Config):
    """The config of kpt's set-annotations."""

    annotations: Mapping[str, str]
    additional_annotation_fields: Sequence[FieldSpec] = ()
    field_specs: Sequence[FieldSpec] = ()
    """The old name of `additionalAnnotationFields`."""

    def normalized(self) -> Config:
        if self.additional_annotation_fields and self.field_specs:
            raise InputError(
                "field-value", "give additionalAnnotationFields or fieldSpecs, not both", self.at
            )
        specs = (
            *default_field_specs("commonAnnotations"),
            *self.additional_annotation_fields,
            *self.field_specs,
        )
        return AnnotationsTransformer(**vars(self)).replace(field_specs=specs)


@function("annotations", AnnotationsTransformer, SetAnnotations, idempotent=True, copies=False)
def run(items: ResourceList, config: AnnotationsTransformer) -> None:
    if not config.annotations:
        return
    specs = default_field_specs("commonAnnotations") if config.field_specs is None else config.field_specs
    for resource in items:
        set_pairs(items, resource, specs, config.annotations, config, link=config.like_kustomize)
