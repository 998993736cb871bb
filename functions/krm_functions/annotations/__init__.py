"""Add annotations to resources and their pod templates."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from krm.sdk import Config, FieldSpec, ResourceList, default_field_specs, function, set_pairs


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


@function("annotations", AnnotationsTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: AnnotationsTransformer) -> None:
    if not config.annotations:
        return
    specs = default_field_specs("commonAnnotations") if config.field_specs is None else config.field_specs
    for resource in items:
        set_pairs(items, resource, specs, config.annotations, config, link=config.like_kustomize)
