"""Watch a build, and keep each state that the chosen resources pass through. No function keeps a record."""

from collections.abc import Callable
from typing import Any, NamedTuple

from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import Map, copy
from krm.model.resources.merge import Rules
from krm.model.resources.resource import Resource
from krm.orchestrator.operations import Step
from krm.sdk import ResourceList


class Moment(NamedTuple):
    step: Step | None
    """None for the reading of the resource's file."""
    body: Map
    """The body after the step. What the step left alone is the same object as in the moment before."""
    merge_rules: Rules


class Recorder:
    """An observer of builds that records the resources for which `follows` is true when they appear."""

    def __init__(self, follows: Callable[[Resource], bool]) -> None:
        self.moments: dict[Resource, list[Moment]] = {}
        self.substitutions: dict[Resource, Step] = {}
        """The step that had variables for each resource. It leaves no moment if they are all encrypted."""
        self._follows = follows

    def loaded(self, resources: list[Resource]) -> None:
        for resource in resources:
            if resource not in self.moments and self._follows(resource):
                self.moments[resource] = [Moment(None, copy(resource.body), {})]

    def ran(self, step: Step, items: ResourceList) -> None:
        if hasattr(step.config, "secret_variables"):
            self.substitutions |= dict.fromkeys(items, step)
        for resource in items.journal.take(self):
            if resource not in self.moments and not self._follows(resource):
                continue
            moments = self.moments.setdefault(resource, [])
            before = moments[-1].body if moments else None
            if (after := _snapshot(resource.body, before)) is not before:
                rules = items.schema.known_merge_rules(resource.group, resource.version, resource.kind)
                moments.append(Moment(step, after, rules or {}))

    def history_of(self, resource: Resource) -> list[Moment]:
        """Return a resource's moments, oldest first. One that no step has seen has only its present."""
        return self.moments.get(resource) or [Moment(None, resource.body, {})]


def _snapshot(node: Any, earlier: Any) -> Any:
    """Return a copy of `node` that shares with `earlier` every part that has not changed."""
    if type(node) is not type(earlier) or type(node) not in (dict, list):
        return earlier if earlier is not None and same(earlier, node) else copy(node)
    if node == earlier and repr(node) == repr(earlier):  # `==` alone takes 1 for true
        return earlier
    if type(node) is dict:
        twin = {key: _snapshot(value, earlier.get(key)) for key, value in node.items()}
        return earlier if same(earlier, twin) else twin
    named = {name: each for each in earlier if (name := name_of(each))}
    at_index = dict(enumerate(earlier))
    elements = [_snapshot(each, named.get(name_of(each), at_index.get(i))) for i, each in enumerate(node)]
    return earlier if len(elements) == len(earlier) and same(earlier, elements) else elements


def name_of(element: Any) -> str:
    """Return the `name` of a list's element, or "" if it has none."""
    name = element.get("name") if type(element) is dict else None
    return name if isinstance(name, str) else ""
