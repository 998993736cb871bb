"""The fields that hold an image, indexed by image name."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any

from krm.kyaml.fieldspec import FieldSpec, Slot, scalar_at, specs_for, wrong_type
from krm.kyaml.nodes import Map, dig
from krm.kyaml.path_tree import PathTree
from krm.kyaml.patterns import PatternIndex, compiled, is_simple, literal_prefix, matches
from krm.kyaml.scalars import is_null, text_of, untyped_over
from krm.sdk import Resource, ResourceList

from .config import ImageTagTransformer
from .reference import DIGEST_PATTERN, TAG_PATTERN, Reference, possible_names

_CONTAINER_LISTS = ("containers", "initContainers")
_IMAGE_LISTS = frozenset((*_CONTAINER_LISTS, "ephemeralContainers", "volumes"))
# Below this a scan beats building an index.
_FEW = 8


class Site:
    def __init__(self, resource: Resource, parent: Map, key: str) -> None:
        self.resource = resource
        self.parent = parent
        self.key = key
        # kustomize applies an entry once for each way in which it finds the field.
        self.times_found = 0

    @property
    def image(self) -> str:
        return text_of(self.parent[self.key])

    def is_called(self, pattern: str) -> bool:
        if is_simple(pattern):
            names = possible_names(self.image)
            return pattern in names or (bool(pattern) and any(matches(pattern, name) for name in names))
        return compiled(f"^{pattern}{TAG_PATTERN}{DIGEST_PATTERN}$").search(self.image) is not None


class Sites:
    def __init__(self, items: ResourceList, config: ImageTagTransformer) -> None:
        self._by_name: PatternIndex[Site] = PatternIndex()
        found: dict[tuple[int, str], Site] = {}
        for resource in items:
            if resource.kind == "CustomResourceDefinition":
                continue
            slots: list[Slot] = []
            _collect_images(resource, resource.body, not config.like_kustomize, slots)
            for _, parent, key in _path_tree(specs_for(resource, config.field_specs)).find(resource):
                slots.append((parent, key))
            for parent, key in slots:
                if not is_null(scalar_at(resource, parent, key)):
                    site = found.setdefault((id(parent), key), Site(resource, parent, key))
                    site.times_found = site.times_found + 1 if config.like_kustomize else 1
        self.all = list(found.values())
        self._is_indexed = len(self.all) > _FEW
        for site in self.all:
            self._file(site)

    def called(self, pattern: str) -> list[Site]:
        if not self._is_indexed:
            return [site for site in self.all if site.is_called(pattern)]
        index = self._by_name
        if is_simple(pattern):
            groups = index.matching(pattern)
        else:
            groups = [index.entries[name] for name in index.starting_with(literal_prefix(pattern))]
        return [
            site for site in dict.fromkeys(s for group in groups for s in group) if site.is_called(pattern)
        ]

    @cached_property
    def names_by_last_part(self) -> dict[str, str]:
        names = (Reference.parse(site.image).name for site in self.all)
        return {name.rpartition("/")[2]: name for name in names}

    def write(self, site: Site, image: str) -> None:
        site.parent[site.key] = untyped_over(site.parent[site.key], image)
        self._file(site)

    def _file(self, site: Site) -> None:
        for name in possible_names(site.image) if self._is_indexed else ():
            self._by_name.add(name, site)


@lru_cache(maxsize=64)
def _path_tree(specs: tuple[FieldSpec, ...]) -> PathTree:
    return PathTree(spec.path for spec in specs)


def _collect_images(resource: Resource, node: Any, everywhere: bool, found: list[Slot]) -> None:
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if type(value) is dict:
            _collect_images(resource, value, everywhere, found)
        elif type(value) is list:
            if key in _IMAGE_LISTS:
                found += _in_list(resource, key, value, everywhere)
            _collect_images(resource, value, everywhere, found)


def _in_list(resource: Resource, key: Any, elements: list[Any], everywhere: bool) -> Iterator[Slot]:
    if key in _CONTAINER_LISTS or (everywhere and key == "ephemeralContainers"):
        for container in elements:
            if type(container) is dict:
                if "image" in container and not (everywhere and type(container["image"]) is dict):
                    yield container, "image"
            elif not everywhere and not is_null(container):
                raise wrong_type(resource, [key], container, "a list of maps")
    elif everywhere and key == "volumes":
        yield from (
            (volume["image"], "reference") for volume in elements if dig(volume, "image", "reference")
        )
