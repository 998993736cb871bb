"""The edits that Flux's objects write inline, such as patches and `commonMetadata`, as steps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import krm_functions
from krm.base.source import Place
from krm.model.entries import Image
from krm.model.resources.fieldspec import FieldSpec
from krm.model.resources.selector import Selector
from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text
from krm.orchestrator.operations import Step

_METADATA = {name: (FieldSpec(path=f"metadata/{name}", create=True),) for name in ("labels", "annotations")}


class InlinePatch(Model):
    patch: Text = NO_TEXT
    target: Selector | None = None


class ImageChange(Model):
    name: str = ""
    new_name: str = ""
    new_tag: str = ""
    digest: str = ""


class CommonMetadata(Model):
    labels: Mapping[str, str] = EMPTY
    annotations: Mapping[str, str] = EMPTY


def function_step(name: str, at: Place, **fields: Any) -> Step:
    function = krm_functions.load(name)
    return Step(function, function.config(kind=function.config.__name__, at=at, **fields), at)


def metadata_step(field: str, pairs: Mapping[str, str], at: Place) -> Step:
    """Return the step that sets "labels" or "annotations" on top-level `metadata` alone."""
    return function_step(field, at, field_specs=_METADATA[field], **{field: pairs})


def common_metadata_steps(common: CommonMetadata) -> Iterator[Step]:
    for field, pairs in (("labels", common.labels), ("annotations", common.annotations)):
        if pairs:
            yield metadata_step(field, pairs, common.at.child(field))


def patch_steps(patches: Sequence[InlinePatch]) -> Iterator[Step]:
    for each in patches:
        yield function_step("patch", each.at, patch=each.patch, target=each.target, like_kustomize=True)


def image_steps(changes: Sequence[ImageChange]) -> Iterator[Step]:
    from krm.model.schema.default_fields import default_tables

    for each in changes:
        fields = default_tables().images
        yield function_step(
            "image", each.at, image_tag=Image(**vars(each)), field_specs=fields, like_kustomize=True
        )
