"""Find what never finishes on a new cluster: an object that needs another which can only come after it.

Each stage of each unit is two events, "applied" and "done". An event waits for the one before it, for the
units that its own depends on, and for the stages that hold what its objects need. Controllers retry, so only
a cycle is a fault.
"""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from krm.base.source import Path
from krm.gitops.core.applier import Applier, Stage
from krm.gitops.core.kinds import unit_kinds
from krm.model.cluster.keys import FLUX_SYSTEM, Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.applying import needs

_ALWAYS_THERE = ("default", "kube-system", "kube-public", "kube-node-lease", FLUX_SYSTEM)
_MOST_CYCLES = 100


class _Event(NamedTuple):
    applier: Applier
    stage: int
    is_done: bool


class _Wait(NamedTuple):
    """Why one event waits for another."""

    resource: Resource
    field: Path
    needed: str
    stage: int


def deadlocks(appliers: Sequence[Applier]) -> Iterator[tuple[Applier, Result]]:
    """Yield a warning for each cycle, with the applier of the unit that is stuck."""
    graph = _Graph(appliers)
    for _ in range(_MOST_CYCLES):
        try:
            TopologicalSorter(graph.waits).prepare()
            return
        except CycleError as error:
            edges = [(later, earlier) for earlier, later in pairwise(error.args[1])]
        explained = [(later, earlier) for later, earlier in edges if graph.waits[later][earlier]]
        later, earlier = (explained or edges)[0]
        if wait := graph.waits[later].pop(earlier):  # a cycle of `dependsOn` alone has its own check
            yield later.applier, graph.describe(wait, later, earlier)


class _Graph:
    def __init__(self, appliers: Sequence[Applier]) -> None:
        self.waits: dict[_Event, dict[_Event, _Wait | None]] = {}
        self._stages = {each: each.stages() or [Stage("", ())] for each in appliers}
        self._by_key = {each.unit.key: each for each in appliers}
        self._declared = {each.declaration: each for each in appliers if each.unit.parent}
        self._providers = self._find_providers(appliers)
        for applier, stages in self._stages.items():
            for key in applier.dependencies():
                if key in self._by_key:
                    self._add(_Event(applier, 0, False), self._end_of(self._by_key[key]))
            for index, stage in enumerate(stages):
                self._add_stage(applier, index, stage)

    def describe(self, wait: _Wait, stuck: _Event, provider: _Event) -> Result:
        own, other = self._stages[stuck.applier][wait.stage], self._stages[provider.applier][provider.stage]
        help = stuck.applier.ordering_help
        if stuck.applier is not provider.applier:
            when = f"which comes with {provider.applier.unit}, and that cannot be applied first"
        elif stuck == provider:
            when = "which is not there yet when both get their dry run"
        else:
            when = f"which comes later{f' ({other.name})' * bool(other.name)}"
        subject = f"{wait.resource}{f' ({own.name})' * bool(own.name)}"
        if provider.is_done:
            problem = f"it waits for {wait.resource} to be ready, which in turn waits for it"
            help = "remove the entry of dependsOn, or do not wait for this object"
        else:
            problem = f"{subject} needs {wait.needed}, {when}"
            help += "\nif a new cluster gets it in another way, list it under `existing:` in .krm.yaml"
        message = f"{stuck.applier.unit} never finishes on a new cluster: {problem}"
        at, cause = wait.resource.place_of(wait.field), f"{stuck.applier.unit} {provider.applier.unit}"
        return Result("warning", "apply-deadlock", message, at, help, wait.resource, wait.field, cause=cause)

    def _add(self, event: _Event, earlier: _Event, wait: _Wait | None = None) -> None:
        self.waits.setdefault(event, {}).setdefault(earlier, wait)

    def _end_of(self, applier: Applier) -> _Event:
        return _Event(applier, len(self._stages[applier]) - 1, True)

    def _add_stage(self, applier: Applier, index: int, stage: Stage) -> None:
        applied, done = _Event(applier, index, False), _Event(applier, index, True)
        self._add(done, applied)
        if index:
            self._add(applied, _Event(applier, index - 1, True))
        for resource in stage.looked_up:
            self._add_definition(applied, resource)
        accepted = applied if stage.is_atomic else done
        for resource in stage.resources:
            self._add_definition(accepted, resource)
            for need in needs.needs_to_be_accepted(resource):
                self._add_need(accepted, resource, need)
            if child := self._declared.get(resource):
                self._add(_Event(child, 0, False), applied)
        for resource in stage.awaited:
            for need in needs.needs_to_be_ready(resource):
                self._add_need(done, resource, need)
            if (child := self._declared.get(resource)) and applier.awaits(child.unit):
                self._add(done, self._end_of(child))

    def _add_definition(self, event: _Event, resource: Resource) -> None:
        key = needs.definition_key(resource.group, resource.kind)
        known = self._providers.get((event.applier.unit.destination, key))
        provider = known or self._providers.get((event.applier.unit.destination, key._replace(name="")))
        if provider and not event.applier.is_conditional(resource):
            self._add(event, provider, _Wait(resource, ("kind",), "the CRD of its kind", event.stage))

    def _add_need(self, event: _Event, resource: Resource, need: needs.Need) -> None:
        key, field = need
        if provider := self._providers.get((event.applier.unit.destination, key)):
            self._add(event, provider, _Wait(resource, field, f"the {key.kind} {key.name}", event.stage))

    def _find_providers(self, appliers: Sequence[Applier]) -> dict[tuple[str, Key], _Event | None]:
        """Return the stage that first applies each object. None if it has several sources, or is there."""
        providers: dict[tuple[str, Key], _Event | None] = {}
        # A unit that is out of sight may bring any CRD, and usually says so in its name.
        hides_crds = any(not each.unit.is_complete and "crd" in each.unit.key.name for each in appliers)
        for applier in appliers:
            unit, settings = applier.unit, applier.unit.renderer.context.settings
            found = [
                (
                    key,
                    index,
                    Key(each.kind, each.namespace, each.name) if key.kind == needs.DEFINITION else key,
                )
                for index, stage in enumerate(self._stages[applier])
                for each in stage.resources
                for key in needs.provided_by(each)
            ]
            for group in applier.expected_groups():
                found.append((needs.definition_key(group), 0, Key(needs.DEFINITION, "", f"*.{group}")))
            for key, index, name in found:
                is_there = settings.exists(name) or (
                    key.kind == needs.DEFINITION and (hides_crds or _belongs_to_a_controller(key))
                )
                first = providers.setdefault((unit.destination, key), _Event(applier, index, False))
                if is_there or (first and first.applier is not applier):
                    providers[unit.destination, key] = None
        for applier in appliers:
            unit = applier.unit
            there = (*_ALWAYS_THERE, *applier.created_namespaces(), "" if unit.parent else unit.key.namespace)
            providers |= {(unit.destination, Key("Namespace", "", name)): None for name in there}
        return providers


def _belongs_to_a_controller(definition: Key) -> bool:
    """Return whether the CRD comes with a controller of units, and so before every unit."""
    return any(definition.namespace.endswith(".".join(group.split(".")[-2:])) for group, _ in unit_kinds())
