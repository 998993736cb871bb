"""The fields that hold an image, indexed by image name."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from krm.kyaml.nodes import Map, dig
from krm.kyaml.scalars import is_null, string_over, text_of, untyped_over
from krm.model.items.journal import Journal
from krm.model.resources.field_errors import wrong_type
from krm.model.resources.fieldspec import FieldSpec, Slot, scalar_at, specs_for
from krm.model.resources.path_tree import PathTree
from krm.model.resources.patterns import PatternIndex, compiled, is_simple, literal_prefix, matches
from krm.sdk import Resource, ResourceList

from .config import ImageTagTransformer
from .reference import DIGEST_PATTERN, TAG_PATTERN, possible_names

if TYPE_CHECKING:
    from .mentions import Mention

_CONTAINER_LISTS = ("containers", "initContainers")
_IMAGE_LISTS = frozenset((*_CONTAINER_LISTS, "ephemeralContainers", "volumes"))
_IMAGE_NAME_KEYS = frozenset(("image", "repository", "tag"))
# These need no search, as long as they have only their usual fields.
_KINDS_WITHOUT_IMAGES = ("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "ServiceAccount")
_THEIR_FIELDS = frozenset(("apiVersion", "kind", "metadata", "roleRef", "rules", "subjects"))
# Below this a scan beats building an index.
_FEW = 8


class ImageField:
    def __init__(self, resource: Resource, parent: Map, key: str) -> None:
        self.resource = resource
        self.parent = parent
        self.key = key
        # kustomize applies an entry once for each way in which it finds the field.
        self.times_found = 0

    @property
    def image(self) -> str:
        return text_of(self.parent[self.key])

    def is_matched_by(self, pattern: str) -> bool:
        if is_simple(pattern):
            names = possible_names(self.image)
            return pattern in names or (bool(pattern) and any(matches(pattern, name) for name in names))
        return compiled(_with_ending(pattern)).search(self.image) is not None


class ImageFields:
    def __init__(self, journal: Journal, config: ImageTagTransformer) -> None:
        self._journal = journal
        self._reader = object()  # `self` would make a cycle, which nothing collects
        self._config = config
        self._by_resource: dict[Resource, Collection[ImageField]] = {}
        self._by_name: PatternIndex[Resource] | None = None
        # Images in other fields: by resource and image name, and the resources that have had each name.
        self._mentions: dict[Resource, dict[str, list[Mention]]] = {}
        self._mentioned_in: dict[str, dict[Resource, None]] = {}

    @classmethod
    def of(cls, items: ResourceList, config: ImageTagTransformer) -> "ImageFields":
        """Return the fields of the items as they are now. Only what other steps had is searched again."""
        fields = items.cached_across_steps(
            _key(config.like_kustomize, *config.field_specs), lambda: cls(items.journal, config)
        )
        for resource in items.journal.take(fields._reader):
            texts: list[tuple[Any, Any]] = []
            found = _fields_in(resource, fields._config, texts) if resource in items else ()
            fields._mentions.pop(resource, None)
            if texts:
                fields._file_mentions(resource, texts, found)
            if found:
                fields._by_resource[resource] = found
                fields._file(found)
            else:
                fields._by_resource.pop(resource, None)
        return fields

    @property
    def all(self) -> list[ImageField]:
        return [field for fields in self._by_resource.values() for field in fields]

    def matching(self, pattern: str) -> list[ImageField]:
        if len(self._by_resource) <= _FEW:
            return [field for field in self.all if field.is_matched_by(pattern)]
        if self._by_name is None:
            self._by_name = PatternIndex()
            self._file(self.all)
        if is_simple(pattern):
            groups = self._by_name.matching(pattern)
        else:
            groups = self._by_name.searching(_with_ending(pattern), literal_prefix(pattern))
        resources = dict.fromkeys(resource for group in groups for resource in group)
        fields = (field for resource in resources for field in self._by_resource.get(resource, ()))
        return [field for field in fields if field.is_matched_by(pattern)]

    @property
    def has_mentions(self) -> bool:
        return bool(self._mentions)

    @property
    def all_mentions(self) -> list["Mention"]:
        return [each for name in self._mentioned_in for each in self.mentions_of(name)]

    def mentions_of(self, name: str) -> list["Mention"]:
        """Return where an image of this name stands in a field that the function does not change."""
        resources = self._mentioned_in.get(name, ())
        return [each for resource in resources for each in self._mentions.get(resource, {}).get(name, ())]

    def _file_mentions(
        self, resource: Resource, texts: list[tuple[Any, Any]], found: Collection[ImageField]
    ) -> None:
        covered = {(id(field.parent), field.key) for field in found}
        for parent, key in texts:
            text, is_covered = parent[key], (id(parent), key) in covered
            if is_covered and not ("$" in text or "+" in text or "@sha512" in text):
                continue
            from .mentions import Mention, mentions_at

            if is_covered:
                mentions: Iterable[Mention] = [
                    Mention(resource, parent, key, text, True, is_in_container=True)
                ]
            else:
                mentions = mentions_at(resource, parent, key, text)
            for mention in mentions:
                self._mentions.setdefault(resource, {}).setdefault(mention.name, []).append(mention)
                self._mentioned_in.setdefault(mention.name, {})[resource] = None

    def write(self, field: ImageField, image: str) -> None:
        written_over = untyped_over if self._config.like_kustomize else string_over
        field.parent[field.key] = written_over(field.parent[field.key], image)
        self._journal.note((field.resource,), by=self._reader)
        self._file((field,))

    def _file(self, fields: Iterable[ImageField]) -> None:
        if self._by_name is not None:
            for field in fields:
                for name in possible_names(field.image):
                    self._by_name.add(name, field.resource)


@lru_cache(maxsize=64)
def _key(like_kustomize: bool, *specs: FieldSpec) -> str:
    """Return a text that is equal for configs that cover the same fields, which share their fields."""
    return repr((like_kustomize, specs))


def _with_ending(pattern: str) -> str:
    return f"^{pattern}{TAG_PATTERN}{DIGEST_PATTERN}$"


def _fields_in(
    resource: Resource, config: ImageTagTransformer, texts: list[tuple[Any, Any]]
) -> Collection[ImageField]:
    """Return the fields to change, and add to `texts` every string that could hold an image."""
    if resource.kind == "CustomResourceDefinition":
        return ()
    slots: list[Slot] = []
    if resource.kind not in _KINDS_WITHOUT_IMAGES or not resource.body.keys() <= _THEIR_FIELDS:
        _collect_images(resource, resource.body, not config.like_kustomize, slots, texts)
    for _, parent, key in _path_tree(specs_for(resource, config.field_specs)).find(resource):
        slots.append((parent, key))
    if not slots:
        return ()
    found: dict[tuple[int, str], ImageField] = {}
    for parent, key in slots:
        if not is_null(scalar_at(resource, parent, key)):
            field = found.setdefault((id(parent), key), ImageField(resource, parent, key))
            field.times_found = field.times_found + 1 if config.like_kustomize else 1
    return found.values()


@lru_cache(maxsize=64)
def _path_tree(specs: tuple[FieldSpec, ...]) -> PathTree:
    return PathTree(spec.path for spec in specs)


def _collect_images(
    resource: Resource, node: Any, everywhere: bool, found: list[Slot], texts: list[tuple[Any, Any]]
) -> None:
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if isinstance(value, str):
            if ":" in value or key in _IMAGE_NAME_KEYS or (key == "value" and "/" in value):
                texts.append((node, key))
        elif type(value) is dict:
            _collect_images(resource, value, everywhere, found, texts)
        elif type(value) is list:
            if key in _IMAGE_LISTS:
                found += _in_list(resource, key, value, everywhere)
            _collect_images(resource, value, everywhere, found, texts)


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
