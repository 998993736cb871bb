"""Compare one cluster or kustomization. This runs in a worker, so the outcome holds no unit."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from krm.base.errors import InputError, UnitMissing
from krm.base.source import Place, Source
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import ONLY_PLANNED, Unit
from krm.gitops.core.walk import RenderedCluster, Walk
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import open_walk
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import to_json_data
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.masking.notes import note_resources
from krm.review.applying.checking import check_applying
from krm.review.diff.changes import RawChange, compare
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.reporting.report import NotCompared
from krm.review.diff.sides import Side, is_known, label_of
from krm.review.diff.trees import Tree, Trees
from krm.review.diff.unknowns import changed_unseen, reason_for
from krm.review.diff.walking import BothSides, SideFailed, walk_both


class Outcome(NamedTuple):
    changes: list[RawChange]
    not_compared: list[NotCompared]
    findings: list[Result]
    """What is new on the new side, and its errors wherever the inputs have changed."""
    obstacles: list[Result]
    """Why nothing at all could be compared. Empty if something could."""
    old_coverage: Coverage = Coverage()
    new_coverage: Coverage = Coverage()


def outcome_of(pair: EntryPair, trees: Trees) -> Outcome:
    try:
        old, new = _open_walks(pair, trees)
        outcome = _if_untouched(pair, trees, old, new) or _Comparison(pair, trees, old, new).outcome()
    except SideFailed as failure:
        outcome = _failed(failure, pair, trees)
    if pair.either.is_deployed:
        return outcome
    # It may need the patches of a parent that is gone, and no cluster suffers from its faults.
    return outcome._replace(
        not_compared=[each for each in outcome.not_compared if each.has_new_inputs],
        findings=[adjust_severity(result, "uncertain") for result in outcome.findings],
    )


def _if_untouched(pair: EntryPair, trees: Trees, old: Walk | None, new: Walk | None) -> Outcome | None:
    """Return the outcome if the files that the units read show, without most builds, that nothing changes."""
    if not (pair.may_be_untouched and old and new):
        return None
    new.context.only_plans = True
    comparison = _Comparison(pair, trees, old, new)
    # A unit that has not run may be the one that makes another's variables or values.
    if comparison.has_same_plans and not new.has_missed(("ConfigMap", "Secret")):
        outcome = comparison.outcome()
        if not (
            outcome.changes or outcome.findings or any(each.has_new_inputs for each in outcome.not_compared)
        ):
            return outcome
    for walk in (old, new):
        walk.render_in_full()
    return None


def _open_walks(pair: EntryPair, trees: Trees) -> tuple[Walk | None, Walk | None]:
    """Return the walks. Since a revision, a side that lacks the named unit, or any, is empty."""
    missing = []

    def opened(tree: Tree, entry: EntryPoint | None) -> Walk | None:
        try:
            return open_walk(tree.repository, entry) if entry else None
        except InputError as error:
            failure = SideFailed(error, tree is trees.new)
            if not isinstance(error, UnitMissing) or (pair.either.is_named and not trees.checkout):
                raise failure from None
            missing.append(failure)
            return None

    walks = opened(trees.old, pair.old), opened(trees.new, pair.new)
    if not any(walks):
        raise missing[-1]
    return walks


def _failed(failure: SideFailed, pair: EntryPair, trees: Trees) -> Outcome:
    error = Result.from_error(failure.error).masked()
    if not failure.is_new:
        error = trees.name_of_old(error)
    reason = f"fails on the {'new' if failure.is_new else 'old'} side: {error.message}"
    has_new_inputs = trees.checkout is None or bool(trees.changed.paths)
    old, new = (
        Coverage(unfinished=frozenset(entry.files or [entry.path]) if entry else frozenset())
        for entry in (pair.old, pair.new)
    )
    unknown = NotCompared(pair.name, "", pair.either.role, reason, has_new_inputs, has_failed=True)
    return Outcome([], [unknown], [error] if failure.is_new and has_new_inputs else [], [error], old, new)


class _Comparison:
    def __init__(self, pair: EntryPair, trees: Trees, old: Walk | None, new: Walk | None) -> None:
        self._pair = pair
        self._trees = trees
        self._walks = old, new
        self._both: BothSides = walk_both(old, new, trees)
        old_units, new_units = (cluster.units if cluster else [] for cluster in self._both[:2])
        shared = {id(unit.resources) for unit in old_units} & {id(unit.resources) for unit in new_units}
        for unit in (*old_units, *new_units):
            if id(unit.resources) not in shared:
                _fail_if_unprintable(unit)
        self._old, self._new = Side(old_units), Side(new_units)
        # The old side has such a unit only where it could take over the new one.
        planned = [
            {unit.key for unit in units if unit.unknown == ONLY_PLANNED} for units in (old_units, new_units)
        ]
        self.has_same_plans = planned[0] == planned[1]
        self._both.alike.update(planned[1])

    def outcome(self) -> Outcome:
        changes = compare(self._old, self._new)
        if changes:
            clusters = filter(None, self._both[:2])  # they share most
            note_resources(dict.fromkeys(each for cluster in clusters for each in cluster.resources))
        not_compared, errors = [], []
        for old, new in self._unknown_units():
            unit = new or old
            assert unit
            has_new_inputs = self._has_new_inputs(old, new)
            has_failed = any(each.has_failed for each in (old, new) if each)
            reason = reason_for(old, new, self._trees)
            label, noun = label_of(unit), unit.renderer.noun
            not_compared.append(NotCompared(self._pair.name, label, noun, reason, has_new_inputs, has_failed))
            if new and has_new_inputs:
                errors += _errors(new.results)
        findings = [*errors, *self._new_findings(bool(changes)), *self._unfollowed()]
        return Outcome(
            [each._replace(change=each.change._replace(cluster=self._pair.name)) for each in changes],
            not_compared,
            [_portable(result) for result in findings],
            [_portable(result) for result in self._obstacles()],
            *(
                Coverage.of(cluster) if cluster else Coverage()
                for cluster in (self._both.old, self._both.new)
            ),
        )

    def _unknown_units(self) -> Iterator[tuple[Unit | None, Unit | None]]:
        for key in self._new.units | self._old.units:
            old, new = self._old.units.get(key), self._new.units.get(key)
            is_all_known = all(is_known(unit) for unit in (old, new) if unit) and not changed_unseen(old, new)
            if key in self._both.alike or is_all_known:
                continue
            if old and not new and self._new.is_blind_to(old):  # a unit above it says all there is to say
                continue
            yield old, new

    def _has_new_inputs(self, old: Unit | None, new: Unit | None) -> bool:
        old_walk, new_walk = self._walks
        if not (old and new and old_walk and new_walk):
            return True
        trees = self._trees
        return (
            not same(old.declaration.body, new.declaration.body)
            or (old.unknown, self._keys(_errors(old.results)))
            != (new.unknown, self._keys(_errors(new.results)))
            or not old_walk.has_same_answers(old.key, new_walk)
            or trees.changed.touches(old.possible_inputs())
            or trees.changed.touches(new.possible_inputs())
        )

    def _new_findings(self, has_changes: bool) -> list[Result]:
        def results_of(cluster: RenderedCluster | None) -> list[Result]:
            if cluster is None:
                return []
            results = [
                # The report names such a unit as not compared.
                adjust_severity(each, "judged-elsewhere")
                if unit.resources is None and unit.is_out_of_sight(each)
                else each
                for unit in cluster.units
                for each in unit.results
            ]
            return results + (cluster.check_together() + check_applying(cluster) if has_changes else [])

        results = results_of(self._both.new)
        known = self._keys(results_of(self._both.old)) if results else set()
        return [result for result in results if not self._keys([result]) <= known]

    def _keys(self, results: Iterable[Result]) -> set[tuple[str, str, str]]:
        """Return what tells findings apart. A line is no part of that, since an edit above shifts it."""
        trees = self._trees
        return {
            (
                each.code,
                trees.neutral(each.message),
                trees.neutral_file(each.at.source.name) if each.at and each.at.source else "",
            )
            for each in results
        }

    def _unfollowed(self) -> Iterator[Result]:
        if self._trees.new.repository.options.name or not self._both.new:
            return
        if self._pair.either.role != "kustomization":
            return
        for resource in self._both.new.resources:
            if unit_kind(resource) and Key.of(resource) not in self._new.units:
                message = f"what the {resource.kind}s in the output build is not compared"
                yield Result("warning", "diff-not-recursive", message, resource.at, "add --recursive")
                return

    def _obstacles(self) -> list[Result]:
        obstacles: list[Result] = []
        for cluster in (self._both.old, self._both.new):
            if cluster and all(
                unit.resources is None and unit.key not in self._both.alike for unit in cluster.units
            ):
                results = _errors(cluster.unit_results) or [
                    adjust_severity(result, "nothing-rendered")
                    for unit in cluster.units
                    for result in unit.results
                    if result.severity == "warning"
                    and (not unit.inputs or self._trees.changed.touches(unit.inputs))
                ]
                obstacles += map(self._trees.name_of_old, results) if cluster is self._both.old else results
        return obstacles


def _fail_if_unprintable(unit: Unit) -> None:
    try:
        for resource in unit.resources or ():
            to_json_data(resource.body)
    except InputError as error:
        unit.resources, unit.results = None, [*unit.results, Result.from_error(error)]


def _errors(results: Iterable[Result]) -> list[Result]:
    return [result for result in results if result.severity == "error"]


def _portable(result: Result) -> Result:
    """Return the result masked, and with a line in place of the whole text of its file."""
    position = result.at.position() if result.at else None
    at = Place(Source(position.file, b""), mark=position[1:]) if position else None
    return result.masked()._replace(at=at, resource=None, field=())
