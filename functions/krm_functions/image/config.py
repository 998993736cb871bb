from collections.abc import Mapping, Sequence

from krm.kyaml.nodes import Map
from krm.model.entries import Image
from krm.model.resources.fieldspec import FieldSpec
from krm.model.typed.model import fields_of
from krm.sdk import Config, InputError


class ImageTagTransformer(Config):
    """Change the name, tag or digest of an image, or move all images to another registry."""

    image_tag: Image | None = None
    images: Sequence[Image] = ()
    """Several images, as in a kustomization. They are changed in order, after `imageTag`."""
    from_registry: str = ""
    """Move every image under this prefix, such as `docker.io` or `ghcr.io/team`, to `toRegistry`."""
    to_registry: str = ""
    field_specs: Sequence[FieldSpec] = ()
    """More fields that hold an image."""
    like_kustomize: bool = False
    """Cover only `containers`, `initContainers` and `fieldSpecs`; add `tagSuffix` twice where both apply."""
    # How the help for a field that is not covered begins. It is no field: `set-image` passes its own.
    field_specs_advice = "add to a config of kind ImageTagTransformer:\n  fieldSpecs:"

    @property
    def entries(self) -> Sequence[Image]:
        return (self.image_tag, *self.images) if self.image_tag else self.images

    def check(self) -> None:
        if bool(self.from_registry) != bool(self.to_registry):
            raise InputError("field-missing", "fromRegistry and toRegistry go together", self.at)
        if self.like_kustomize:
            return
        for entry in self.entries:
            entry.require_name_and_change()
        if not (self.entries or self.from_registry):
            raise InputError(
                "field-missing", "no image is given", self.at, "for example: name=app newTag=2.0"
            )

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        own = {field.key for field in fields_of(cls)}
        fields = super().from_pairs({key: value for key, value in pairs.items() if key in own})
        image = {key: value for key, value in pairs.items() if key not in own}
        return fields | {"imageTag": image} if image else fields
