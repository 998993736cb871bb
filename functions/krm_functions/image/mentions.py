"""Find the images in fields that the function does not change, to warn when an entry misses them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from krm.common.unmatched import configurations_help
from krm.kyaml.model.nodes import Map, in_metadata
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Path, Place, format_path
from krm.resources.named_paths import path_to
from krm.sdk import Resource, ResourceList

from .reference import Reference

_IMAGE_KEYS = ("image", "imagename", "reference")
_TAGGED_IMAGE = r"(?<![-\w./:@])(?:[-\w.]++:\d++/)?[-\w./]++[:@][-\w.:@]++(?!/)"


class Mention(NamedTuple):
    resource: Resource
    parent: Map | list[object]
    key: str | int
    image: str
    # Whether the field is meant for an image. In other text, `redis:6379` may be a host and a port.
    is_image_field: bool

    @property
    def name(self) -> str:
        return Reference.parse(self.image).name

    @property
    def path(self) -> Path:
        return (*(path_to(self.resource.body, self.parent) or ()), self.key)

    @property
    def help(self) -> str:
        if not self.is_image_field or self.key in ("repository", "tag") or isinstance(self.key, int):
            return "set it with a replacement or a patch"
        return configurations_help("images", self.resource, self.path)

    def report_missed(self, items: ResourceList, at: Place) -> None:
        message = f'the entry changes the containers, but {self} keeps "{self.image}"'
        items.warn("image-missed", message, at=at, help=self.help, resource=self.resource, field=self.path)

    def __str__(self) -> str:
        return f"{format_path(self.path)} of {self.resource}"


def mentions_at(
    resource: Resource, parent: Map | list[object], key: str | int, text: str
) -> Iterator[Mention]:
    """Yield the images in the text at `parent[key]`."""
    if key == "repository" and isinstance(parent, dict):  # as in a chart's values
        if tag := parent.get("tag"):
            name = "/".join(filter(None, (text_of(parent.get("registry") or ""), text)))
            yield Mention(resource, parent, "tag", f"{name}:{text_of(tag)}", is_image_field=True)
    elif str(key).lower().endswith(_IMAGE_KEYS):
        yield Mention(resource, parent, key, str(text), is_image_field=True)
    elif not (isinstance(parent, dict) and parent is in_metadata(resource.body, "annotations")):
        for image in _tagged_images(text):
            yield Mention(resource, parent, key, image, is_image_field=False)


@lru_cache(maxsize=1024)
def _tagged_images(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_TAGGED_IMAGE, text)))
