"""Remember which images an `images:` entry wrote, for a replacement that overwrites one."""

from krm.model.resources.annotation_names import SET_IMAGES
from krm.model.resources.resource import Resource
from krm.sdk.common.outcomes.earlier_writes import declared_at
from krm.sdk.declaration.config import Config

_MOST_KEPT = 32


def note_set_image(resource: Resource, config: Config, image: str) -> None:
    lines = resource.marks.get(SET_IMAGES, "").splitlines()[-_MOST_KEPT:]
    resource.marks = resource.marks | {SET_IMAGES: "\n".join([*lines, f"{image} {declared_at(config)[0]}"])}


def set_images(resource: Resource) -> dict[str, str]:
    """Return each image that an entry wrote, with the file that holds the last such entry."""
    lines = resource.marks.get(SET_IMAGES, "").splitlines()
    return {image: file for image, _, file in (line.partition(" ") for line in lines)}


def forget_set_images(resource: Resource) -> None:
    if SET_IMAGES in resource.marks:
        resource.marks = {key: text for key, text in resource.marks.items() if key != SET_IMAGES}
