"""Withdraw a warning about a field once a later step has changed that field.

A function sees one step. But users often let a later patch or replacement put right what an entry missed.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from krm.kyaml.nodes import copy
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.named_paths import NamedPath, named_path, values_at
from krm.model.resources.resource import Resource, string_map
from krm.orchestrator.operations import Step

_MENDABLE = (
    "entry-undone",
    "fields-exclusive",
    "image-missed",
    "namespace-overreach",
    "selector-changed",
    "selector-missed",
    "write-erases",
)
_IDENTITY_FIELDS = (("metadata", "name"), ("metadata", "namespace"))


class _Watched(NamedTuple):
    result: Result
    resource: Resource
    path: NamedPath
    values: list[Any]


class OpenWarnings:
    def __init__(self) -> None:
        self._watched: list[_Watched] = []
        self._imposed_namespaces: set[str] = set()

    def after_step(self, step: Step, reported: Iterable[Result]) -> None:
        """Note how the step left the fields that it warned of."""
        if step.function.name == "namespace":
            self._imposed_namespaces.add(getattr(step.config, "namespace", ""))
        for result in reported:
            is_identity = result.code == "patch-ignored" and result.field in _IDENTITY_FIELDS
            is_repeated_name = result.code == "patch-stray" and result.field[-1:] == ("name",)
            if (
                (is_identity or is_repeated_name or result.code in _MENDABLE)
                and result.resource
                and result.field
            ):
                path = named_path(result.resource.body, result.field)
                self._watched.append(_Watched(result, result.resource, path, _values(result.resource, path)))

    def absorb(self, later: "OpenWarnings") -> None:
        self._watched += later._watched
        self._imposed_namespaces |= later._imposed_namespaces

    def withdraw_mended(self, items: ResourceList) -> None:
        """Remove from the results what is no longer true of the items, which are about to be printed."""
        mended = {id(each.result) for each in self._watched if self._is_mended(each, items)}
        if services := [each for each in self._watched if each.result.code == "selector-changed"]:
            from krm.sdk.common.outcomes.pods import Pods

            # The pods may be in another base, which gives them the same labels.
            pods = Pods(items)
            mended |= {id(each.result) for each in services if pods.are_picked_by(string_map(each.values[0]))}
        items.results[:] = [result for result in items.results if id(result) not in mended]

    def _is_mended(self, watched: _Watched, items: ResourceList) -> bool:
        if watched.resource not in items:
            return True
        if watched.result.code == "fields-exclusive":
            from krm.sdk.common.outcomes.exclusive_fields import is_in_conflict

            return not is_in_conflict(watched.resource, watched.path)
        values = _values(watched.resource, watched.path)
        if watched.result.code == "patch-ignored":
            # A patch may spell out the name or namespace that a later step gives. The message quotes it.
            return any(f'"{value}"' in watched.result.message for value in values)
        if watched.result.code == "selector-changed":
            # More labels from an outer layer mend nothing, but a selector that lost or changed a pair may be.
            return not values or not string_map(watched.values[0]).items() <= string_map(values[0]).items()
        changed = [value for value in values if value not in watched.values]
        if changed and watched.path[-1] == "namespace":
            # An outer layer's `namespace:` only moves the fault along.
            moved_on = self._imposed_namespaces - {watched.resource.original.namespace}
            return not all(isinstance(value, str) and value in moved_on for value in changed)
        return values != watched.values


def _values(resource: Resource, path: NamedPath) -> list[Any]:
    return [copy(value) for _, value in values_at(resource.body, path)]
