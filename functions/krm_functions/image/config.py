from collections.abc import Mapping, Sequence

from krm.kyaml.nodes import Map
from krm.model.entries import Image
from krm.model.resources.fieldspec import FieldSpec
from krm.model.typed.model import fields_of
from krm.sdk import Config, InputError


class ImageTagTransformer(Config):
    """Change the name, tag or digest of an image, or move all images to another registry."""

    image_tag: Image | None = None
    from_registry: str = ""
    """Move every image under this prefix, such as `docker.io` or `ghcr.io/team`, to `toRegistry`."""
    to_registry: str = ""
    field_specs: Sequence[FieldSpec] = ()
    """More fields that hold an image."""
    like_kustomize: bool = False
    """Cover only `containers`, `initContainers` and `fieldSpecs`; add `tagSuffix` twice where both apply."""

    def check(self) -> None:
        if bool(self.from_registry) != bool(self.to_registry):
            raise InputError("field-missing", "fromRegistry and toRegistry go together", self.at)
        if self.image_tag and not self.like_kustomize:
            self.image_tag.require_name_and_change()
        if not (self.image_tag or self.from_registry or self.like_kustomize):
            raise InputError(
                "field-missing", "no image is given", self.at, "for example: name=app newTag=2.0"
            )

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        own = {field.key for field in fields_of(cls)}
        fields = super().from_pairs({key: value for key, value in pairs.items() if key in own})
        image = {key: value for key, value in pairs.items() if key not in own}
        return fields | {"imageTag": image} if image else fields
