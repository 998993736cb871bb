"""Labels and annotations that change together.

When kustomize adds one pair in several places of a resource, all of them share one value in its memory.
A later step that overwrites the label in `metadata` so also overwrites it in the selector. We record
those places in a mark, and the functions that overwrite values call `follow_links`.
"""

from collections.abc import Mapping
from functools import lru_cache

from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources.annotation_names import LINKED_PAIRS
from krm.model.resources.fieldspec import fields_at
from krm.model.resources.resource import Resource

# The key, its value, and the field specs' paths of the maps that hold it.
Link = tuple[str, str, tuple[str, ...]]


def add_links(resource: Resource, pairs: Mapping[str, str], added_at: Mapping[str, list[str]]) -> None:
    links = [(key, pairs[key], tuple(added_at[key])) for key in pairs if len(added_at.get(key, ())) > 1]
    if links:
        _store(resource, [*_links(resource), *links])


def cut_links(resource: Resource, only_at: str = "") -> None:
    """Forget a resource's links, or those at or below one path, after kustomize has made that anew."""

    def is_kept(path: str) -> bool:
        return not f"{path.replace('[]', '')}/".startswith(f"{only_at}/")

    if LINKED_PAIRS in resource.marks:
        kept = _links(resource) if only_at else ()
        _store(resource, [(key, text, tuple(filter(is_kept, paths))) for key, text, paths in kept])


def follow_links(items: ResourceList, resource: Resource, at: Place) -> None:
    """Carry a value that the entry at `at` has just overwritten to the places that share it."""
    if LINKED_PAIRS not in resource.marks:
        return
    links, before = [], _links(resource)
    for key, old, paths in before:
        holders = {path: maps for path in paths if (maps := _holders(resource, path, key))}
        values = [each[key] for maps in holders.values() for each in maps]
        if len(holders) == len(paths) and all(value == old for value in values):
            links.append((key, old, paths))
            continue
        new = next((value for value in reversed(values) if text_of(value) != old), old)
        if behind := [
            path for path, maps in holders.items() if any(text_of(m[key]) != text_of(new) for m in maps)
        ]:
            places = " and ".join(path.replace("/", ".") for path in behind)
            message = f'changing "{key}" of {resource} also changes it in {places}, where one entry added it'
            help = (
                "if that is not meant, use another key, or set the final value where the pair is first added"
            )
            items.warn("value-linked", message, at=at, help=help, resource=resource)
            for path in behind:
                for holder in holders[path]:
                    holder[key] = new
        if len(holders) > 1:
            links.append((key, text_of(new), tuple(holders)))
    if tuple(links) != before:
        _store(resource, links)


def _holders(resource: Resource, path: str, key: str) -> list[Map]:
    try:
        maps = [parent[field] for parent, field in fields_at(resource, path)]
    except InputError:  # a step has put a scalar on the way there
        return []
    return [each for each in maps if type(each) is dict and key in each]


def _links(resource: Resource) -> tuple[Link, ...]:
    return _decoded(resource.marks[LINKED_PAIRS]) if LINKED_PAIRS in resource.marks else ()


def _store(resource: Resource, links: list[Link]) -> None:
    marks = resource.marks = dict(resource.marks)
    marks.pop(LINKED_PAIRS, None)
    if links:
        marks[LINKED_PAIRS] = _encoded(tuple(links))


# All the workloads of a layer get the same links.
@lru_cache(maxsize=256)
def _encoded(links: tuple[Link, ...]) -> str:
    import json  # most builds link nothing

    return json.dumps(links)


@lru_cache(maxsize=256)
def _decoded(mark: str) -> tuple[Link, ...]:
    import json

    return tuple((key, text, tuple(paths)) for key, text, paths in json.loads(mark))
