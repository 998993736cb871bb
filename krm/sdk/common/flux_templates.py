"""Find the keys and values of an object that have a `$`, which a substitution may change."""

from typing import Any, NamedTuple

from krm.base.lazy_patterns import lazy_pattern
from krm.base.source import Path
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import FLUX_SUBSTITUTE
from krm.model.resources.resource import Resource

_NAME = lazy_pattern(r"\$\$|\$\{#?(\w+)")


class Template(NamedTuple):
    path: Path
    text: str
    is_key: bool = False

    @property
    def names(self) -> list[str]:
        return variable_names(self.text)


def variable_names(text: str) -> list[str]:
    return [name for name in _NAME.findall(text) if name]


def opts_out(resource: Resource) -> bool:
    """Return whether a label or an annotation disables Flux's substitution for the object."""
    return "disabled" in (resource.labels.get(FLUX_SUBSTITUTE), resource.annotations.get(FLUX_SUBSTITUTE))


class Templates(dict[Resource, list[Template]]):
    """The templates of some items, for all who ask just before the substitution, which then clears them."""

    @classmethod
    def of(cls, items: ResourceList) -> "Templates":
        return items.cached_across_steps(cls, cls)

    def __missing__(self, resource: Resource) -> list[Template]:
        found = self[resource] = templates_in(resource.body)
        return found


def templates_in(node: Any) -> list[Template]:
    found, is_map = [], type(node) is dict
    for key, value in node.items() if is_map else enumerate(node):
        if is_map and "$" in (key := key if type(key) is str else text_of(key)):
            found.append(Template((key,), str(key), is_key=True))
        if (kind := type(value)) is dict or kind is list:
            for path, text, is_key in templates_in(value):  # few have one, so paths are made on the way up
                found.append(Template((key, *path), text, is_key))
        elif (kind is str or isinstance(value, str)) and "$" in value:
            found.append(Template((key,), value))
    return found
