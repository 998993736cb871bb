"""Add annotations to resources and their pod templates."""

from collections.abc import Mapping, Sequence

from krm.common.string_maps import PairsConfig, set_pairs
from krm.kyaml.model.nodes import Map
from krm.kyaml.model.typed import EMPTY
from krm.resources.fieldspec import FieldSpec, specs_for
from krm.schema.default_fields import default_tables
from krm.sdk import Config, InputError, ResourceList, function


class AnnotationsTransformer(PairsConfig):
    """Add annotations."""

    annotations: Mapping[str, str] = EMPTY
    field_specs: Sequence[FieldSpec] | None = None
    """Exactly the fields to annotate. By default `metadata` and the templates of workloads."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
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
        specs = (*default_tables().common_annotations, *self.additional_annotation_fields, *self.field_specs)
        return AnnotationsTransformer(**vars(self)).replace(field_specs=specs)


@function("annotations", AnnotationsTransformer, SetAnnotations, idempotent=True)
def run(items: ResourceList, config: AnnotationsTransformer) -> None:
    specs = default_tables().common_annotations if config.field_specs is None else config.field_specs
    for resource in items if config.annotations else ():
        set_pairs(items, resource, specs_for(resource, specs), config.annotations, config)
