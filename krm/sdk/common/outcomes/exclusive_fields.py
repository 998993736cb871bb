"""Warn when a write leaves two fields side by side that exclude each other."""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from krm.base.source import Path, Place, format_path
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import is_null, text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources.named_paths import NamedPath, named_path, values_at
from krm.model.resources.resource import Resource
from krm.model.schema.one_of_groups import ONE_OF_GROUPS, UNIONS, OneOfGroup, Union
from krm.sdk.common.outcomes.clashes import CLASHES, MORE_GROUPS, REFUSED, Clash, Setting, for_key

Rule = OneOfGroup | Union | Clash
# What the map now has and what comes of it, and the fields of which one must go.
Conflict = tuple[str, list[Path]]


def report_exclusive_fields(
    items: ResourceList, resource: Resource, written: Iterable[NamedPath], at: Place, *, with_env: bool = True
) -> None:
    """Warn of fields that exclude each other, after a write to these paths.

    Without `with_env`, `value` beside `valueFrom` is left to the caller.
    """
    # By rule and the shape of a path: the maps that were written to, and which of their fields.
    touched: dict[tuple[int, NamedPath], tuple[Rule, dict[NamedPath, set[str]]]] = {}
    for path in written:
        for length, shape, rule in _rules_on(resource.kind, path):
            if with_env or rule.places != ("env",):
                maps = touched.setdefault((id(rule), shape), (rule, {}))[1]
                maps.setdefault(path[:length], set()).add(str(path[length]))
    for (_, shape), (rule, maps) in touched.items():
        for location, node in values_at(resource.body, shape):
            conflict = _conflict(rule, node) if type(node) is dict else None
            if conflict and (new := maps.get(named_path(resource.body, location))):
                problem, members = conflict
                if isinstance(rule, Clash) and not rule.outcome and rule.one.path[0] not in new:
                    continue  # what was written is what counts
                old = next((each for each in members if each[0] not in new), members[0])
                place = f"{format_path(location)} of {resource}" if location else resource
                help = f"remove {format_path(old)}: set it to null in a merge patch, or use op: remove"
                message = f"{place} now has {problem}"
                items.warn(
                    "fields-exclusive", message, at=at, help=help, resource=resource, field=location + old
                )


def is_in_conflict(resource: Resource, path: NamedPath) -> bool:
    """Return whether a map on the path has fields that exclude each other, and the path leads to one."""
    return any(
        type(node) is dict and _conflict(rule, node)
        for length, _, rule in _rules_on(resource.kind, path)
        for _, node in values_at(resource.body, path[:length])
    )


@cache
def _rules_by_field() -> dict[str, list[Rule]]:
    table: dict[str, list[Rule]] = {}
    for group in (*ONE_OF_GROUPS, *MORE_GROUPS):
        for field in group.fields:
            table.setdefault(field, []).append(group)
    for union in UNIONS:
        for field in (union.discriminator, *union.allowed_with):
            table.setdefault(field, []).append(union)
    for clash in CLASHES:
        for setting in (clash.one, clash.other):
            table.setdefault(str(setting.path[0]), []).append(clash)
    return table


@lru_cache(maxsize=1024)
def _rules_on(kind: str, path: NamedPath) -> list[tuple[int, NamedPath, Rule]]:
    """Return the rules of each map on the path, with the length and the nameless shape of the map's path."""
    if kind in ("ConfigMap", "Secret"):
        is_key = len(path) == 2 and path[0] in ("data", "binaryData", "stringData")
        return [(0, (), clash) for clash in for_key(kind, str(path[1]))] if is_key else []
    found: list[tuple[int, NamedPath, Rule]] = []
    for length, step in enumerate(path):
        for rule in _rules_by_field().get(str(step), ()):
            if (not rule.kinds or kind in rule.kinds) and _is_at(rule.places, path[:length]):
                shape = tuple(each if isinstance(each, str) else () for each in path[:length])
                found.append((length, shape, rule))
    return found


def _is_at(places: tuple[str, ...], path: NamedPath) -> bool:
    place = "." + ".".join(each for each in path if isinstance(each, str))
    return place == ".spec" if places == ("spec",) else any(place.endswith(f".{each}") for each in places)


def _conflict(rule: Rule, node: Map) -> Conflict | None:
    if isinstance(rule, Clash):
        return _clash(rule, node)
    if isinstance(rule, OneOfGroup):
        present = [field for field in rule.fields if _is_set(node.get(field))]
        if len(present) < 2:
            return None
        return f"both {present[0]} and {present[1]}, {REFUSED}", [(each,) for each in present]
    choice = text_of(node.get(rule.discriminator) or rule.default)
    for field, choices in rule.allowed_with.items():
        if _is_set(node.get(field)) and choice not in choices and "$" not in choice:
            return f"{field} with {rule.discriminator}: {choice or 'unset'}, {REFUSED}", [(field,)]
    return None


def _clash(clash: Clash, node: Map) -> Conflict | None:
    one = _find(clash.one, node)
    other = one and _find(clash.other, node)
    if not (one and other) or node.get(clash.unless):
        return None
    if not clash.outcome:
        return f"both {one[1]} and {other[1]}, and only {other[1]} counts", [other[0]]
    members = [one[0]] if clash.other.path == ("type",) else [one[0], other[0]]
    return f"{one[1]} with {other[1]}, {clash.outcome}", members


def _find(setting: Setting, node: Map) -> tuple[Path, str] | None:
    """Return where the map has the setting, and that in words."""
    found = [(path, value) for path, value in values_at(node, setting.path) if _is_set(value)]
    if not found and "" in setting.texts:
        return (str(setting.path[0]),), f"no {setting.path[0]}"
    for path, value in found:
        if not setting.texts and value != 0:
            return path, format_path(path)
        if text_of(value) in setting.texts:
            return path, f"{format_path(path)}: {text_of(value)}"
    return None


def _is_set(value: Any) -> bool:
    return not is_null(value) and value not in ("", [])
