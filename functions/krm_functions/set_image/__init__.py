"""Set the name, tag or digest of an image, with the config of kpt's set-image."""

from collections.abc import Mapping, Sequence

from krm.kyaml.nodes import Map
from krm.model.entries import Image
from krm.model.resources.fieldspec import FieldSpec
from krm.sdk import ResourceList, function
from krm.sdk.common.package_configs import KptConfig
from krm_functions import run_step

# `image` advises what a kustomization would need. A kpt package has no `configurations:`.
_KUSTOMIZE_ADVICE = "add to a file under configurations:\n  images:"
_KPT_ADVICE = "add to a config of kind SetImage:\n  additionalImageFields:"


class SetImage(KptConfig):
    """Set the name, tag or digest of an image."""

    image: Image
    additional_image_fields: Sequence[FieldSpec] = ()
    """More fields that hold an image."""

    def check(self) -> None:
        self.image.require_name_and_change()

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        return {"image": dict(pairs)}


@function("set-image", SetImage, idempotent=True, copies=False)
def run(items: ResourceList, config: SetImage) -> None:
    image = config.image.replace(new_tag="") if config.image.digest else config.image
    earlier_results = len(items.results)
    run_step(
        "image",
        items,
        at=config.at,
        metadata=config.metadata,
        image_tag=image,
        field_specs=config.additional_image_fields,
    )
    items.results[earlier_results:] = [
        result._replace(help=result.help.replace(_KUSTOMIZE_ADVICE, _KPT_ADVICE))
        for result in items.results[earlier_results:]
    ]
