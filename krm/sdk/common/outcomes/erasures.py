"""Find what a write that replaces a whole map or list takes away."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from krm.base.source import Place
from krm.kyaml.scalars import is_null, text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources import annotation_names as names
from krm.model.resources.named_paths import NamedPath, element_name, format_named_path
from krm.model.resources.resource import Resource
from krm.sdk.common.outcomes.earlier_writes import list_paths, locate

# A host such as kpt marks the items with these, and gets them back whatever a function does.
_HOSTS_MARKS = (
    "internal.config.",
    names.LEGACY_PATH,
    names.LEGACY_INDEX,
    names.LEGACY_ID,
    names.KUSTOMIZE_ID,
    names.KRM_PREFIX,
)
# A line of YAML, properties, INI or TOML that sets a key.
_SETTING = r"(?m)^[ \t]*([\w.-]+)[ \t]*[:=](.*)"


def lost_paths(old: Any, new: Any, path: NamedPath = ()) -> Iterator[NamedPath]:
    """Yield the keys and named elements, at any depth, that `old` has and `new` lacks."""
    if type(old) is dict and type(new) is dict:
        for key, value in old.items():
            if key in new:
                yield from lost_paths(value, new[key], (*path, text_of(key)))
            elif not is_null(value) and not text_of(key).startswith(_HOSTS_MARKS):
                yield (*path, text_of(key))
    elif type(old) is list and type(new) is list:
        kept = by_name(new)
        for name, element in by_name(old).items():
            if name in kept:
                yield from lost_paths(element, kept[name], (*path, (name,)))
            else:
                yield (*path, (name,))


def lost_settings(old: str, new: str) -> list[NamedPath]:
    """Return the keys that a file's text loses, if the new text reads like a patch for the old one.

    It does if it only gives other values to a few of the keys.
    """
    had, has = dict(re.findall(_SETTING, old)), dict(re.findall(_SETTING, new))
    is_repeated = any(had.get(key) == value for key, value in has.items() if value.strip())
    lost: list[NamedPath] = [(key,) for key in had if key not in has]
    return lost if has and has.keys() < had.keys() and len(lost) > len(has) and not is_repeated else []


def by_name(elements: list[Any]) -> dict[str, Any]:
    """Return the first element of each name."""
    named: dict[str, Any] = {}
    for element in elements:
        if name := element_name(element):
            named.setdefault(name, element)
    return named


def report_erased(
    items: ResourceList, resource: Resource, path: NamedPath, lost: Sequence[NamedPath], at: Place, help: str
) -> None:
    """Warn that the value at `path` was replaced whole. The `lost` paths start from there."""
    what = list_paths(lost) if lost[0] else "its other elements"
    message = f"{format_named_path(path)} of {resource} is replaced whole, and loses {what}"
    field = locate(resource, path + lost[0])
    items.warn("write-erases", message, at=at, help=help, resource=resource, field=field)
