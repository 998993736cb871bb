"""Follow units through a cluster.

    cluster = Walk(context, roots).run()

A unit may need a ConfigMap or an artifact from one that comes later, or from itself. So, like a cluster, the
walk is repeated until nothing changes; only the units whose inputs changed are rendered again.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.core.check_kinds import IN_A_BUILD, Check
from krm.gitops.core.files.changed_paths import ChangedPaths
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.references.objects import Catalog, Catalogs, ClusterObjects, is_same_object
from krm.gitops.core.units import Context, Renderer, Request, Unit, unit_key
from krm.kyaml.nodes import dig
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource

_MOST_ROUNDS = 20
_MOST_UNITS = 50_000
_DEEPEST = 100
POSTPONED = "it was not asked for"
# Picks the declarations that a walk renders.
Follows = Callable[[Resource], bool]


class RenderedCluster(NamedTuple):
    units: list[Unit]
    """Each parent before its children."""
    objects: ClusterObjects

    @property
    def resources(self) -> list[Resource]:
        return [resource for unit in self.units for resource in unit.resources or ()]

    @property
    def unit_results(self) -> list[Result]:
        return [result for unit in self.units for result in unit.results]

    def catalog(self) -> Catalog:
        """Return the objects that go to the controller's own cluster."""
        return Catalog(each for unit in self.units if not unit.destination for each in unit.resources or ())

    def check_together(
        self,
        checks: Collection[Check] = IN_A_BUILD,
        *,
        has_every_unit: bool = False,
        before: Sequence[Unit] = (),
    ) -> list[Result]:
        """Return the faults that only show across objects.

        `has_every_unit` says that the repository declares no other unit. `before` has the base's units.
        """
        from krm.gitops.core.cluster_checks import check_together

        return check_together(self.units, self.objects, checks, before, has_every_unit=has_every_unit)


class _Rendered(NamedTuple):
    unit: Unit
    objects: ClusterObjects  # with the answers that it was rendered from


class Walk:
    def __init__(
        self,
        context: Context,
        roots: Sequence[Resource],
        follows: Follows = lambda declaration: True,
        surroundings: Catalogs = lambda key: iter(()),
        reconciled_as: Callable[[Resource, Catalog], Resource] = lambda root, rendered: root,
    ) -> None:
        """`follows` picks the children to render. `surroundings` has the objects that the walk will not meet.

        `reconciled_as` gives the form that a root takes once the cluster has applied its own copy of it.
        """
        self.context = context
        self.postponed: dict[Key, Request] = {}
        """The slow units that the last run has left out."""
        self._roots = context.roots = roots
        self._follows = follows
        self._surroundings = surroundings
        self._reconciled_as = reconciled_as
        self._rendered: dict[Key, _Rendered] = {}
        self._has_changed = self._has_run = False
        self._settled: dict[Key, Unit] = {}  # empty whenever a further round may change the units
        self._earlier = self._current = Catalog()

    def run(self, expands: Callable[[Key], bool] = lambda key: True) -> RenderedCluster:
        """Render until nothing changes. It may be called again to expand more of the slow units."""
        self._has_run = True
        for _ in range(_DEEPEST):
            units = self._settled = self._settled or self._settle()
            batches: dict[Renderer, list[Request]] = {}
            for key, request in self.postponed.items():
                if expands(key):
                    batches.setdefault(self.context.renderer_for(request.declaration), []).append(request)
            if not batches:
                return RenderedCluster(list(units.values()), ClusterObjects(self._catalogs))
            for renderer, requests in batches.items():
                for unit in renderer.render_many(requests):
                    if unit.resources or units[unit.key].resources or any(renderer.children(unit)):
                        self._settled = {}
                    units[unit.key] = self._remember(unit, self.postponed.pop(unit.key))
        raise _limit_error(requests[0].declaration)

    def take_over(self, newer: "Walk", changed: ChangedPaths) -> None:
        """Start from the units of a walk over the new copy of the repository, where they read the same."""
        for key, (unit, objects) in newer._rendered.items():
            # A unit that lacks its source has no record of what decided that.
            has_record = (unit.is_complete and not unit.has_failed) or (
                bool(unit.folders) and not unit.renderer.is_slow
            )
            if key not in self._rendered and has_record and not changed.touches(unit.possible_inputs()):
                twin = copy(unit)
                twin.renderer = self.context.renderer_for(unit.declaration)
                twin.inputs = set(map(changed.in_old, unit.inputs))
                twin.folders = list(map(changed.in_old, unit.folders))
                self._rendered[key] = _Rendered(twin, objects)
                self._settled = {}
        # A root takes the form of its own rendered copy for good, so that must not be the other side's.
        roots = (key for key, each in newer._rendered.items() if each.unit.parent is None)
        if not self._has_run and all(key in self._rendered for key in roots):
            self._current = newer._current  # a good first guess; the rounds correct it

    def carry_over(self, earlier: "Walk", units: Iterable[Unit]) -> None:
        """Start from those units of an earlier walk over this repository that no edit has reached since."""
        for unit in units:
            if known := earlier._rendered.get(unit.key):
                twin = copy(unit)
                twin.renderer = self.context.renderer_for(unit.declaration)
                self._rendered[unit.key] = _Rendered(twin, known.objects.moved_to(self._catalogs))
                if not unit.destination:  # a good first guess; the rounds correct it
                    self._current.add(unit.resources or ())

    def has_same_answers(self, key: Key, other: "Walk") -> bool:
        """Return whether the objects that a unit has asked for are the same in another walk."""
        rendered = self._rendered.get(key)
        return rendered is None or rendered.objects.has_same_answers(ClusterObjects(other._catalogs))

    def answered(self) -> Iterator[tuple[Unit, ClusterObjects]]:
        """Yield each unit with the objects that it has asked for."""
        return iter(self._rendered.values())

    def forget(self, is_stale: Callable[[Unit], bool]) -> bool:
        """Have the next run render some units again, as after an edit. Return whether there are any."""
        count = len(self._rendered)
        self._rendered = {key: each for key, each in self._rendered.items() if not is_stale(each.unit)}
        if len(self._rendered) < count:
            self._settled = {}
        return len(self._rendered) < count

    def _settle(self) -> dict[Key, Unit]:
        for _ in range(_MOST_ROUNDS):
            before = dict(self._rendered)
            self._earlier, self._current, self._has_changed = self._current, Catalog(), False
            units = self._walk_once()
            self._earlier = self._current
            if self._would_stay(units):
                return units
        restless = next(unit for key, unit in units.items() if before.get(key) is not self._rendered.get(key))
        message = f"{restless.declaration} still changes after {_MOST_ROUNDS} rounds of reconciliation"
        help = "a variable is defined through itself; escape the reference as $${...}"
        if not dig(restless.declaration.body, "spec", "postBuild"):
            help = "it deploys itself, and its patches rewrite its patches; take it out of their target"
        raise InputError(
            "flux-variables-unstable", message, restless.declaration.at.child("spec", "postBuild"), help
        )

    def _would_stay(self, units: dict[Key, Unit]) -> bool:
        """Return whether a further round would give the same units, at a fraction of its cost."""
        final = ClusterObjects(self._catalogs)
        for key, unit in units.items():
            known, is_postponed = self._rendered.get(key), key in self.postponed
            if unit.parent is None:
                if not _is_declared_as(unit, own := self._reconciled_as(unit.declaration, self._current)):
                    return False
                _declared_by(unit, own, None)
            is_known = known and (not is_postponed or _is_declared_as(known.unit, unit.declaration))
            if known and is_known and known.objects.has_same_answers(final) == is_postponed:
                return False
        return True

    def _walk_once(self) -> dict[Key, Unit]:
        self.postponed = {}
        units: dict[Key, Unit] = {}
        roots = [self._reconciled_as(root, self._earlier) for root in reversed(self._roots)]
        pending: list[tuple[Resource, Unit | None, int]] = [(root, None, 1) for root in roots]
        while pending:
            declaration, parent, depth = pending.pop()
            if (key := unit_key(declaration, parent)) in units:
                continue
            if depth > _DEEPEST or len(units) >= _MOST_UNITS:
                raise _limit_error(declaration)
            unit = units[key] = self._unit(key, Request(declaration, parent, ClusterObjects(self._catalogs)))
            if not unit.destination:
                self._current.add(unit.resources or ())
            # A root that is about to give way to its own copy would only hand its children wrong variables.
            if parent is None and self._has_changed and self._is_replaced(unit):
                continue
            children = [
                each for each in unit.renderer.children(unit) if unit_kind(each) and self._follows(each)
            ]
            pending += ((child, unit, depth + 1) for child in reversed(children))
        return units

    def _is_replaced(self, root: Unit) -> bool:
        return not _is_declared_as(root, self._reconciled_as(root.declaration, self._current))

    def _unit(self, key: Key, request: Request) -> Unit:
        declaration, parent, objects = request
        known = self._rendered.get(key)
        is_declared_alike = known is not None and _is_declared_as(known.unit, declaration)
        if known and is_declared_alike and known.objects.has_same_answers(objects.unrecorded()):
            return _declared_by(known.unit, declaration, parent)
        renderer = self.context.renderer_for(declaration)
        if not renderer.is_slow:
            self._has_changed = True
            unit = self._remember(renderer.render_or_fail(request), request)
            if known and parent is None and not is_declared_alike:  # files in those folders moved the root
                unit.inputs |= {f"{each}/" for each in known.unit.folders if each not in unit.folders}
            return unit
        self.postponed[key] = request
        # Its earlier objects stay for now, or what depends on them would come and go with each round.
        resources = known.unit.resources if known and is_declared_alike else None
        unit = Unit(renderer=renderer, declaration=declaration, parent=parent, unknown=POSTPONED)
        if resources is not None and known:
            unit.resources, unit.destination = resources, known.unit.destination
        return unit

    def _remember(self, unit: Unit, request: Request) -> Unit:
        for index, result in enumerate(unit.results):
            if unit.renderer.is_controller and code_named(result.code).warning_under_a_controller:
                result = adjust_severity(result, "controller-differs")
            unit.results[index] = result.silenced_by(unit.declaration.annotations)
        self._rendered[unit.key] = _Rendered(unit, request.objects)
        return unit

    def _catalogs(self, key: Key) -> Iterator[Catalog]:
        yield self.context.settings.given_objects
        yield self._current
        yield self._earlier
        yield from self._surroundings(key)


def _is_declared_as(unit: Unit, declaration: Resource) -> bool:
    """Return whether a declaration is the unit's. The labels that a root puts on itself change nothing."""
    if is_same_object(unit.declaration, declaration):
        return True
    if unit.parent:
        return False
    pair = unit.declaration.copy(), declaration.copy()
    for each in pair:
        each.set_metadata(
            "labels", {k: v for k, v in each.labels.items() if k not in unit.renderer.owner_keys}
        )
    return is_same_object(*pair)


def _declared_by(unit: Unit, declaration: Resource, parent: Unit | None) -> Unit:
    """Return the unit under an equal declaration, which a later rendering of its parent has made."""
    if (old := unit.declaration) is not declaration:
        unit.results = [r._replace(resource=declaration) if r.resource is old else r for r in unit.results]
    unit.declaration, unit.parent = declaration, parent
    return unit


def _limit_error(declaration: Resource) -> InputError:
    message = f"there are over {_MOST_UNITS:,} units, or they are nested over {_DEEPEST} deep"
    return InputError("limit-exceeded", message, declaration.at)
