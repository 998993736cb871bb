"""Set the name, tag or digest of an image, with the config of kpt's set-image."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.sdk import FieldSpec, Image, KptConfig, ResourceList, function
from krm_functions import run_step


class SetImage(KptConfig):
    """Set the name, tag or digest of an image."""

    image: Image
    additional_image_fields: Sequence[FieldSpec] = ()
    """More fields that hold an image."""

    def check(self) -> None:
        self.image.require_name_and_change()

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        return {"image": dict(pairs)}


@function("set-image", SetImage, idempotent=True, copies=False)
def run(items: ResourceList, config: SetImage) -> None:
    image = config.image.replace(new_tag="") if config.image.digest else config.image
    run_step(
        "image",
        items,
        config,
        image_tag=image,
        field_specs=config.additional_image_fields,
        field_specs_advice="add to a config of kind SetImage:\n  additionalImageFields:",
    )
