"""Run the transition rules of a custom kind: the CEL rules that compare a value with `oldSelf`."""

import json
from collections.abc import Iterator
from typing import Any

from krm.apiserver.custom_kinds import CustomKind
from krm.apiserver.problems import BROKEN_RULE, MISSING, WRONG_TYPE, Problem, under
from krm.apiserver.reading import Reader
from krm.apiserver.root_causes import has_placeholder, with_assumption
from krm.apiserver.shapes import Shape
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, leaves


def broken_transition_rules(kind: CustomKind, old: Map, new: Map) -> list[Problem]:
    """Return the refusals of an update. A rule runs where both objects have its value."""
    reader, old_reader = Reader(), Reader()
    data = reader.read(new, kind.shape)
    ruled = [each for each in reader.ruled_values if each[1].has_transition_rules]
    if kind.ignores_status:
        ruled = [each for each in ruled if each[0][:1] != ("status",)]
    if not ruled:
        return []
    from krm.apiserver.cel.rules import broken_rules

    old_data = old_reader.read(old, kind.shape)
    malformed = [each.path for each in reader.problems if each.code in (MISSING, WRONG_TYPE)]
    problems = []
    for path, shape, value in ruled:
        before = _correlated(path, kind.shape, data, old_data)
        before, value = _in_order(before, shape), _in_order(value, shape)
        if before is None or before == value or any(each[: len(path)] == path for each in malformed):
            continue
        if not any(map(has_placeholder, _changed_leaves(before, value))):
            broken = (each for each in broken_rules(shape, value, before) if each.code == BROKEN_RULE)
            problems += under(broken, *path)
    return [with_assumption(each.assuming(kind.assumption)) for each in problems]


def _correlated(path: Path, shape: Shape, new: Any, old: Any) -> Any:
    """Return the old value that the server pairs with the new one at `path`, or None if there is none."""
    for step in path:
        if isinstance(step, str):
            if (field := shape.field(step)) is None:
                return None
            shape, new, old = field, dig(new, step), dig(old, step)
            continue
        keys = shape.schema.get("x-kubernetes-list-map-keys")
        if shape.schema.get("x-kubernetes-list-type") != "map" or type(keys) is not list or not old:
            return None
        shape, new = shape.element(), dig(new, step)
        old = next((each for each in old if all(dig(each, key) == dig(new, key) for key in keys)), None)
    return old


def _in_order(value: Any, shape: Shape | None) -> Any:
    """Return the value with its sets and keyed lists sorted, since the server compares them in any order."""
    if shape and type(value) is dict:
        return {name: _in_order(child, shape.field(name)) for name, child in value.items()}
    if not shape or type(value) is not list:
        return value
    elements = [_in_order(each, shape.element()) for each in value]
    if shape.schema.get("x-kubernetes-list-type") in ("set", "map"):
        elements.sort(key=lambda each: json.dumps(each, sort_keys=True))
    return elements


def _changed_leaves(old: Any, new: Any) -> Iterator[Any]:
    before, after = dict(leaves(old)), dict(leaves(new))
    for path in before.keys() | after.keys():
        if before.get(path) != after.get(path):
            yield from (before.get(path), after.get(path))
