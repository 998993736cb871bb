"""Warn when a merge patch gives part of a list that has no merge key, so that the rest is lost."""

from typing import Any

from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.resources.merge import ListChange
from krm.model.resources.named_paths import NamedPath, named_leaves, named_path
from krm.sdk import Resource, ResourceList
from krm.sdk.common.outcomes.erasures import by_name, lost_paths, report_erased

# People expect these to merge by name everywhere, since they do in a Deployment.
_EXPECTED_TO_MERGE = (
    "containers",
    "env",
    "initContainers",
    "volumeClaimTemplates",
    "volumeMounts",
    "volumes",
)
_SOURCES = ("configMapRef", "secretRef")


def report_partial_list(items: ResourceList, resource: Resource, patch: Resource, change: ListChange) -> None:
    old, new = by_name(change.before), by_name(change.patch)
    lost: list[NamedPath] = []
    for name in old:
        if name in new:
            lost += [((name,), *path) for path in _left_out(old[name], new[name])]
    if not old and not new and len(change.before) == len(change.patch) == 1:
        lost += [((), *path) for path in _left_out(change.before[0], change.patch[0])]
    if new and change.path[-1] in _EXPECTED_TO_MERGE and (lost or old.keys().isdisjoint(new)):
        lost += [((name,),) for name in old if name not in new]
    if change.path[-1] == "envFrom" and not lost and change.patch:
        lost = _other_sources(change)
    if not old and len(change.before) == len(change.patch) > 1 and not lost:
        lost = _left_out_of_each(change)
    if lost:
        help = "this list has no merge key; give all of it in the patch, or use a JSON patch"
        path = named_path(patch.body, change.path)
        report_erased(items, resource, path, lost, patch.at.child(*change.path), help)


def _other_sources(change: ListChange) -> list[NamedPath]:
    """Return the lost `envFrom` sources, if the patch has only a Secret for ConfigMaps or the reverse."""
    had, has = (
        {(key, text_of(name)) for each in side for key in _SOURCES if (name := dig(each, key, "name"))}
        for side in (change.before, change.patch)
    )
    is_swap = any(key == old_key or name == old_name for key, name in has for old_key, old_name in had)
    return [] if is_swap else [((), key) for key in _SOURCES if any(key == old_key for old_key, _ in had)]


def _left_out_of_each(change: ListChange) -> list[NamedPath]:
    """Return the lost maps and lists, if the patch gives each element without them, as with Ingress rules."""
    if not all(type(each) is dict for each in (*change.before, *change.patch)):
        return []
    pairs = zip(change.before, change.patch, strict=True)
    lost = [
        [key for key in old if key not in new and type(old[key]) in (dict, list)]
        if new.keys() <= old.keys()
        else []
        for old, new in pairs
    ]
    return [((), text_of(key)) for key in lost[0]] if all(lost) else []


def _left_out(old: Any, new: Any) -> list[NamedPath]:
    """Return the paths that the new element lacks, unless it reads like a whole element written anew."""
    lost = list(lost_paths(old, new))
    if not lost:
        return []
    gained_beside = {path[:-1] for path in lost_paths(new, old)}
    swaps_one_for_another = len(lost) == 1 and lost[0][:-1] in gained_beside
    had = {(path, text_of(value)) for path, value in named_leaves(old) if path[-1] != "name"}
    repeated = sum((path, text_of(value)) in had for path, value in named_leaves(new))
    missing = sum(path[: len(each)] == each for path, _ in had for each in lost[:16])
    return [] if swaps_one_for_another or repeated > missing else lost
