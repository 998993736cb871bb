"""Set annotations, as kpt's set-annotations does."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.sdk import FieldSpec, InputError, KptConfig, ResourceList, default_field_specs, function
from krm_functions import run_step


class SetAnnotations(KptConfig):
    """Set annotations on resources and their templates."""

    annotations: Mapping[str, str] = {}
    additional_annotation_fields: Sequence[FieldSpec] = ()
    """More maps to write the annotations into."""
    field_specs: Sequence[FieldSpec] = ()
    """The old name of `additionalAnnotationFields`."""

    def check(self) -> None:
        if not self.annotations:
            raise InputError("field-missing", "no annotation is given", self.at, "for example: owner=shop")
        if self.additional_annotation_fields and self.field_specs:
            message = "give additionalAnnotationFields or fieldSpecs, not both"
            raise InputError("field-value", message, self.at)

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {"annotations": dict(pairs)}


class SetAnnotationConfig(SetAnnotations):
    """The old name of `SetAnnotations`."""


@function("set-annotations", SetAnnotations, SetAnnotationConfig, idempotent=True, copies=False)
def run(items: ResourceList, config: SetAnnotations) -> None:
    annotations = dict(sorted(config.annotations.items()))
    defaults = default_field_specs("commonAnnotations")
    specs = (*defaults, *config.additional_annotation_fields, *config.field_specs)
    run_step("annotations", items, config, annotations=annotations, field_specs=specs)
