"""Find what never finishes on a new cluster: an object that needs another which can only come after it.

Each stage of each unit is two events, "applied" and "done". An event waits for the one before it, for the
units that its own depends on, and for the stages that hold what its objects need. Controllers retry, so only
a cycle is a fault.
"""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from krm.base.errors import Severity
from krm.base.source import Path
from krm.gitops.core.applier import Applier, Stage, applier_of
from krm.gitops.core.bootstrap_steps import has_bootstrap, is_bootstrapped
from krm.gitops.core.kinds import declares_release, unit_kind
from krm.gitops.core.units import Unit
from krm.model.cluster.keys import BUILT_IN_NAMESPACES, Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.applying import needs

_BUILT_IN_GROUPS = ("networking.k8s.io", "rbac.authorization.k8s.io")
_MOST_CYCLES = 100
_IF_MADE_ELSEWHERE = "if a new cluster gets it in another way, list it under `existing:` in .krm.yaml"


class _Event(NamedTuple):
    applier: Applier
    stage: int
    is_done: bool


class _Wait(NamedTuple):
    """Why one event waits for another."""

    resource: Resource
    field: Path
    needed: Key | None
    """None if the resource declares a unit, which must become ready."""


def deadlocks(appliers: Sequence[Applier]) -> Iterator[tuple[Applier, Result]]:
    """Yield a warning for each cycle, with the applier of the unit that is stuck."""
    graph = _Graph(appliers)
    reported: set[_Wait] = set()
    for _ in range(_MOST_CYCLES):
        try:
            TopologicalSorter(graph.waits).prepare()
            return
        except CycleError as error:
            edges = [(later, earlier) for earlier, later in pairwise(error.args[1])]
        later, earlier = max(edges, key=graph.rank)
        wait = graph.waits[later].pop(earlier)
        if wait and wait not in reported:  # a cycle of `dependsOn` alone has its own check
            reported.add(wait)
            yield later.applier, graph.describe(wait, later, earlier)


def ties_between_units(units: Sequence[Unit]) -> set[tuple[Key, object]]:
    """Return what could close a cycle through other units than these: their waits, and their custom kinds."""
    appliers, installed = list(map(applier_of, units)), _installed_domains(units)
    ties: set[tuple[Key, object]] = {
        (unit.key, (each.group, each.kind))
        for unit in units
        for each in unit.resources or ()
        if "." in each.group and each.group not in _BUILT_IN_GROUPS and _domain(each.group) not in installed
    }
    ties.update(
        (each.unit.key, one) for each in appliers for one in (*each.expected_groups(), *each.dependencies())
    )
    for later, waits in _Graph(appliers).waits.items():
        for earlier, wait in waits.items():
            if wait and wait.needed and later.applier is not earlier.applier:
                ties.add((later.applier.unit.key, (later[1:], earlier.applier.unit.key, earlier[1:])))
    return ties


class _Graph:
    def __init__(self, appliers: Sequence[Applier]) -> None:
        self.waits: dict[_Event, dict[_Event, _Wait | None]] = {}
        self._stages = {each: each.stages() or [Stage("", ())] for each in appliers}
        self._by_key = {Key.of(each.declaration): each for each in reversed(appliers)}
        self._declared = {each.declaration: each for each in appliers if each.unit.parent}
        copies = dict(self._find_copies())
        self._declared |= copies
        self._with_two_parents = set(copies.values())  # either one starts it
        self._providers = self._find_providers()
        for applier, stages in self._stages.items():
            for key in applier.dependencies():
                if key in self._by_key:
                    self._add(_Event(applier, 0, False), self._end_of(self._by_key[key]))
            for index, stage in enumerate(stages):
                self._add_stage(applier, index, stage)

    def rank(self, edge: tuple[_Event, _Event]) -> tuple[bool, bool]:
        """Return how well an edge explains a cycle."""
        wait = self.waits[edge[0]][edge[1]]
        return bool(wait), bool(wait and wait.needed)

    def describe(self, wait: _Wait, stuck: _Event, provider: _Event) -> Result:
        (resource, field, needed), unit, other = wait, stuck.applier.unit, provider.applier.unit
        severity: Severity = "warning"
        is_suspicion = False
        if needed is None:
            problem = f"it waits until {other} is ready, which in turn waits for it"
            help = "remove an entry of dependsOn, or do not wait for this object"
        else:
            is_definition = needed.kind == needs.DEFINITION
            what = "the CRD of its kind" if is_definition else f"the {needed.kind} {needed.name}"
            problem = f"{resource}{self._label(stuck)} needs {what}, {self._when(stuck, provider)}"
            help = f"{stuck.applier.ordering_help}\n{_IF_MADE_ELSEWHERE}"
            repository = unit.renderer.context.repository
            if is_bootstrapped(repository, needed, other.key.name):
                severity = "info"
            elif is_definition or needed.kind == "Namespace":  # a bootstrap may do more than can be read
                is_suspicion = has_bootstrap(repository)
        message, at = f"{unit} never finishes on a new cluster: {problem}", resource.place_of(field)
        result = Result(severity, "apply-deadlock", message, at, help, resource, field)
        return result._replace(cause=f"{unit} {other}", is_suspicion=is_suspicion)

    def _when(self, stuck: _Event, provider: _Event) -> str:
        if stuck.applier is not provider.applier:
            return f"which comes with {provider.applier.unit}, and that cannot be applied first"
        if stuck == provider:
            return "which is not there yet when both get their dry run"
        return f"which comes later{self._label(provider)}"

    def _label(self, event: _Event) -> str:
        name = self._stages[event.applier][event.stage].name
        return name and f" ({name})"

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
            if (child := self._declared.get(resource)) and child not in self._with_two_parents:
                self._add(_Event(child, 0, False), applied)
        for resource in stage.awaited:
            for need in needs.needs_to_be_ready(resource):
                self._add_need(done, resource, need)
            if (child := self._declared.get(resource)) and applier.awaits(child.unit):
                self._add(done, self._end_of(child), _Wait(resource, ("metadata", "name"), None))

    def _find_copies(self) -> Iterator[tuple[Resource, Applier]]:
        """Yield the second declarations of units with dependencies. The walk follows only the first."""
        dependents = {key: each for key, each in self._by_key.items() if any(each.dependencies())}
        names = {key.name for key in dependents}
        for parent in self._stages if dependents else ():
            for resource in parent.resources:
                child = dependents.get(Key.of(resource)) if resource.name in names else None
                first = child and child is not parent and resource not in self._declared and child.unit.parent
                if child and first and unit_kind(resource) and first.destination == parent.unit.destination:
                    yield resource, child

    def _add_definition(self, event: _Event, resource: Resource) -> None:
        key, destination = needs.definition_key(resource.group, resource.kind), event.applier.unit.destination
        by_a_chart = self._providers.get((destination, needs.definition_key(resource.group)))
        provider = self._providers.get((destination, key), by_a_chart)
        if provider and not event.applier.is_conditional(resource):
            self._add(event, provider, _Wait(resource, ("kind",), key))

    def _add_need(self, event: _Event, resource: Resource, need: needs.Need) -> None:
        key, field = need
        if provider := self._providers.get((event.applier.unit.destination, key)):
            is_own = provider.applier is event.applier and key.kind == "Namespace"
            if not (is_own and key.name in event.applier.created_namespaces()):
                self._add(event, provider, _Wait(resource, field, key))

    def _find_providers(self) -> dict[tuple[str, Key], _Event | None]:
        """Return the stage that first applies each object. None if it has several sources, or is there."""
        providers: dict[tuple[str, Key], _Event | None] = {}
        units = [each.unit for each in self._stages]
        # A unit that is out of sight may bring any CRD, and usually says so in its name.
        hides_crds = any(not unit.is_complete and "crd" in unit.key.name for unit in units)
        hides_namespaces = any(not (unit.is_complete or declares_release(unit.declaration)) for unit in units)
        installed = _installed_domains(units)
        for applier in self._stages:
            destination, settings = applier.unit.destination, applier.unit.renderer.context.settings
            for key, name, index in self._provided_by(applier):
                is_installed = key.kind == needs.DEFINITION and (
                    hides_crds or _domain(key.namespace) in installed
                )
                first = providers.setdefault((destination, key), _Event(applier, index, False))
                if (
                    is_installed
                    or settings.exists(key._replace(name=name))
                    or (first and first.applier is not applier)
                ):
                    providers[destination, key] = None
        there = {
            (unit.destination, name)
            for applier, unit in zip(self._stages, units, strict=True)
            for name in (
                *BUILT_IN_NAMESPACES,
                *(applier.created_namespaces() if hides_namespaces else ()),
                "" if unit.parent and not applier.is_beside_its_controller else unit.key.namespace,
            )
        }
        return providers | {(destination, Key("Namespace", "", name)): None for destination, name in there}

    def _provided_by(self, applier: Applier) -> Iterator[tuple[Key, str, int]]:
        """Yield each key, with the name by which `existing:` knows the object, and its stage."""
        yield from ((Key("Namespace", "", name), name, 0) for name in applier.created_namespaces())
        for index, stage in enumerate(self._stages[applier]):
            for resource in stage.resources:
                for key in needs.provided_by(resource):
                    yield key, resource.name if key.kind == needs.DEFINITION else key.name, index
        yield from ((needs.definition_key(group), f"*.{group}", 0) for group in applier.expected_groups())


def _installed_domains(units: Sequence[Unit]) -> set[str]:
    """The CRDs of a controller are installed with it, and so before any of its units."""
    return {_domain(unit.declaration.group) for unit in units if unit.renderer.is_controller}


def _domain(group: str) -> str:
    return ".".join(group.split(".")[-2:])
