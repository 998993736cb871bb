"""Withdraw a warning about a field once a later step has put that field right.

A function sees one step, but users often let a later patch or replacement fix what an entry missed. A code's
trait `withdrawn if ...` names the condition.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from krm.base.codes import code_named
from krm.kyaml.nodes import copy
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.named_paths import NamedPath, named_path, values_at
from krm.model.resources.resource import Resource, string_map

if TYPE_CHECKING:
    from krm.sdk.common.outcomes.pods import Pods


class _Watched(NamedTuple):
    result: Result
    resource: Resource
    path: NamedPath
    values: list[Any]
    """What the field held after the step that warned."""


class OpenWarnings:
    def __init__(self) -> None:
        self._watched: list[_Watched] = []
        self._imposed_namespaces: set[str] = set()

    def after_step(self, function_name: str, config: object, reported: Iterable[Result]) -> None:
        """Note how a step left the fields that it warned of."""
        if function_name == "namespace":
            self._imposed_namespaces.add(getattr(config, "namespace", ""))
        for result in reported:
            if result.resource and result.field and _may_be_withdrawn(result):
                path = named_path(result.resource.body, result.field)
                self._watched.append(_Watched(result, result.resource, path, _values(result.resource, path)))

    def withdraw_fixed(self, items: ResourceList) -> None:
        """Remove from the results what is no longer true of the items, which are about to be printed."""
        output = _Output(items, self._imposed_namespaces)
        fixed = {id(each.result) for each in self._watched if output.fixes(each)}
        items.results[:] = [result for result in items.results if id(result) not in fixed]


def _may_be_withdrawn(result: Result) -> bool:
    condition = code_named(result.code).withdrawn_if
    return bool(result.proposed) or (
        result.field[-1] == "name" if condition == "renamed" else bool(condition)
    )


class _Output:
    def __init__(self, items: ResourceList, imposed_namespaces: set[str]) -> None:
        self._items = items
        self._imposed_namespaces = imposed_namespaces

    @cached_property
    def _pods(self) -> "Pods":
        from krm.sdk.common.outcomes.pods import Pods

        return Pods(self._items)

    def fixes(self, watched: _Watched) -> bool:
        if watched.resource not in self._items:
            return True
        values = _values(watched.resource, watched.path)
        if watched.result.proposed:
            return watched.result.proposed in map(str, values)
        condition = code_named(watched.result.code).withdrawn_if
        if condition == "compatible":
            from krm.sdk.common.outcomes.exclusive_fields import is_in_conflict

            return not is_in_conflict(watched.resource, watched.path)
        if condition == "selecting":
            # More labels from an outer layer fix nothing, but the pods of another base may get them too.
            selector = string_map(watched.values[0])
            is_changed = not values or not selector.items() <= string_map(values[0]).items()
            return is_changed or self._pods.are_picked_by(selector)
        changed = [value for value in values if value not in watched.values]
        if changed and watched.path[-1] == "namespace":
            # An outer layer's `namespace:` only moves the fault along.
            moved_on = self._imposed_namespaces - {watched.resource.original.namespace}
            return not all(isinstance(value, str) and value in moved_on for value in changed)
        return values != watched.values


def _values(resource: Resource, path: NamedPath) -> list[Any]:
    return [copy(value) for _, value in values_at(resource.body, path)]
