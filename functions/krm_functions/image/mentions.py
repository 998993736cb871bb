"""Find the images in fields that the function does not change, to warn when an entry misses them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import Map, in_metadata
from krm.kyaml.scalars import text_of
from krm.model.resources.named_paths import path_to, path_to_field
from krm.sdk import Resource, ResourceList
from krm_functions._shared.unmatched import field_spec_help

from .config import ImageTagTransformer
from .reference import Reference

_IMAGE_KEYS = ("image", "imagename", "reference")
_TAGGED_IMAGE = r"(?<![-\w./:@])(?:[-\w.]+:\d+/)?[-\w./]+[:@][-\w.:@]+(?![-\w.:@/])"


class Mention(NamedTuple):
    resource: Resource
    parent: Map | list[object]
    key: str | int
    image: str
    # Whether the field is meant for an image. In other text, `redis:6379` may be a host and a port.
    is_image_field: bool
    # Whether the function does change this field, but cannot tell the name from what follows it.
    is_in_container: bool = False

    @property
    def name(self) -> str:
        return Reference.parse(self.image).name

    @property
    def is_repository(self) -> bool:
        """Return whether the field is for an image's name alone."""
        return self.key == "repository" or self.resource.kind == "ImageRepository"

    @property
    def path(self) -> Path:
        return path_to_field(self.resource.body, self.parent, self.key)

    def help(self, config: ImageTagTransformer) -> str:
        if self.is_in_container:
            return "kustomize takes only letters, digits and _.-{} for a tag; use a patch or a replacement"
        if not self.is_image_field or self.key in ("repository", "tag", "value") or isinstance(self.key, int):
            return "set it with a replacement or a patch"
        in_kustomization = "add to a file under configurations:\n  images:"
        opening = in_kustomization if config.like_kustomize else config.field_specs_advice
        return field_spec_help(opening, self.resource, self.path)

    def report_missed(self, items: ResourceList, config: ImageTagTransformer, at: Place) -> None:
        message = f'the entry changes the containers, but {self} keeps "{self.image}"'
        help = self.help(config)
        items.warn("image-missed", message, at=at, help=help, resource=self.resource, field=self.path)

    def __str__(self) -> str:
        return f"{format_path(self.path)} of {self.resource}"


def mentions_at(
    resource: Resource, parent: Map | list[object], key: str | int, text: str
) -> Iterator[Mention]:
    """Yield the images in the text at `parent[key]`."""
    if key == "repository" and isinstance(parent, dict):  # as in a chart's values
        name = "/".join(filter(None, (text_of(parent.get("registry") or ""), text)))
        if tag := parent.get("tag"):
            yield Mention(resource, parent, "tag", f"{name}:{text_of(tag)}", is_image_field=True)
        elif str((path_to(resource.body, parent) or ("",))[-1]).lower().endswith("image"):
            yield Mention(resource, parent, key, name, is_image_field=False)
    elif key == "tag" and isinstance(parent, dict):
        if isinstance(parent.get("name"), str) and "repository" not in parent:
            yield Mention(resource, parent, key, f"{parent['name']}:{text}", is_image_field=True)
    elif str(key).lower().endswith(_IMAGE_KEYS) or _is_image_variable(parent, key):
        if "*" not in text:  # which would make it a policy's pattern
            yield Mention(resource, parent, key, str(text), is_image_field=True)
    elif not (isinstance(parent, dict) and parent is in_metadata(resource.body, "annotations")):
        for image in _tagged_images(text):
            yield Mention(resource, parent, key, image, is_image_field=False)


def _is_image_variable(parent: Map | list[object], key: str | int) -> bool:
    """Return whether the field is the value of a variable such as WORKER_IMAGE or RELATED_IMAGE_PROXY."""
    name = str(parent.get("name")) if key == "value" and isinstance(parent, dict) else ""
    return name.endswith("IMAGE") or name.startswith("RELATED_IMAGE")


@lru_cache(maxsize=1024)
def _tagged_images(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(_TAGGED_IMAGE, text)))
