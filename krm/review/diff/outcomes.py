"""Compare one cluster or folder. This runs in a worker, so the outcome holds no unit."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from krm.base.codes import code_named
from krm.base.errors import InputError, UnitMissing
from krm.base.source import Place, Position, Source
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.out_of_reach import possible_inputs_of
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster, Walk
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.manifests import is_chart_content
from krm.kyaml.nodes import to_json_data
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.masking.known import known_values
from krm.model.masking.notes import note_resources
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside
from krm.orchestrator.run.pipeline import Observer
from krm.review.applying.checking import check_applying
from krm.review.diff.changes import RawChange, compare
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.reporting.report import Identity, NotCompared
from krm.review.diff.shortcut import Shortcut, render_in_full
from krm.review.diff.sides import Side
from krm.review.diff.trees import Trees
from krm.review.diff.unknowns import BY_HAND, FIX_IT, Unknowns, errors_in, finding_keys
from krm.review.diff.walking import BothSides, SideFailed, Walks, walk_both
from krm.review.locality import is_release


class Outcome(NamedTuple):
    changes: list[RawChange]
    not_compared: list[NotCompared]
    findings: list[Result]
    """What is new on the new side, and its errors wherever the inputs have changed."""
    obstacles: list[Result]
    """Why nothing at all could be compared. Empty if something could."""
    old_coverage: Coverage = Coverage()
    new_coverage: Coverage = Coverage()
    read: frozenset[str] = frozenset()
    """The changed files that a controller's units have read."""
    built: frozenset[str] = frozenset()
    """Those that were read for a folder which no controller in sight applies."""
    is_contained: bool = False
    """The change concerns no unit that it leaves alone, so the report says nothing of those."""
    checked: Any = None
    """What a review has found besides."""

    @property
    def inputs(self) -> frozenset[str]:
        """The changed files that its units have read, or would have."""
        has_walked = self.old_coverage.inputs or self.new_coverage.inputs  # or else `files` is a guess
        return self.read.union(self.built, *(each.files for each in self.not_compared if has_walked))


def compare_pair(
    pair: EntryPair,
    trees: Trees,
    shortcut: Shortcut,
    observers: tuple[Observer | None, Observer | None] = (None, None),
    is_only_checked: bool = False,
) -> "PairComparison | Outcome":
    """Return both sides rendered, or the outcome if a walk has failed as a whole."""
    if pair.is_unlisted:
        return _unlisted(pair, trees)
    has_opened = False
    try:
        old, new = walks = _open_walks(pair, trees, observers)
        has_opened = True
        for walk in filter(None, walks):
            walk.context.is_only_checked = is_only_checked
        if old and new and shortcut.applies_to(pair):
            both, change = shortcut.walk_both(old, new)
            comparison = PairComparison(pair, trees, both)
            comparison.is_contained = shortcut.is_contained(change) and comparison.may_be_contained()
            comparison.is_shortened = comparison.is_contained and shortcut.is_taken
            if comparison.is_contained or not render_in_full(walks):
                return comparison
        return PairComparison(pair, trees, walk_both(old, new, trees))
    except SideFailed as failure:
        return _failed(failure, pair, trees, has_opened)


def _open_walks(pair: EntryPair, trees: Trees, observers: tuple[Observer | None, Observer | None]) -> Walks:
    """Return the walks. Since a revision, a side that lacks the named unit, or any, is empty."""
    walks: list[Walk | None] = []
    missing = []
    for tree, entry, observer in zip((trees.old, trees.new), (pair.old, pair.new), observers, strict=True):
        try:
            walks.append(open_walk(tree.repository, entry, observer) if entry else None)
        except InputError as error:
            failure = SideFailed(error, tree is trees.new)
            if not isinstance(error, UnitMissing) or (pair.either.is_named and not trees.checkout):
                raise failure from None
            walks.append(None)
            missing.append(failure)
    if not any(walks):
        raise missing[-1]
    return walks[0], walks[1]


def _unlisted(pair: EntryPair, trees: Trees) -> Outcome:
    """Return an unknown: a controller applies the manifests as they are, but `kubectl apply -k` fails."""
    entry, changed = pair.either, trees.files
    unknown = NotCompared(
        pair.name,
        "",
        entry.role,
        "its kustomization is gone, and what deploys the remaining manifests is not in sight",
        has_new_inputs=True,
        has_failed=False,
        remedy=BY_HAND,
        files=frozenset(changed.within(possible_inputs_of(entry.path, changed.roots[0]))),
    )
    return Outcome([], [unknown], [], [], Coverage(unfinished=frozenset([entry.path])))


def _failed(failure: SideFailed, pair: EntryPair, trees: Trees, has_opened: bool) -> Outcome:
    error = Result.from_error(failure.error).masked()
    if not failure.is_new:
        error = trees.name_of_old(error)
    old, new = (frozenset(entry.files or [entry.path] if entry else ()) for entry in (pair.old, pair.new))
    changed = trees.files
    inputs = (
        possible_inputs_of(path, root)
        for paths, root in zip((old, new), changed.roots, strict=True)
        for path in paths
    )
    # A walk that fails midway may have read anything.
    files = changed.within(set().union(*inputs)) | (changed.deployable if has_opened else set())
    unknown = NotCompared(
        pair.name,
        "",
        pair.either.role,
        f"fails on the {'new' if failure.is_new else 'old'} side: {error.message}",
        has_new_inputs=trees.checkout is None or bool(files),
        has_failed=True,
        remedy=FIX_IT if failure.is_new else BY_HAND,
        files=frozenset(files),
        suspects=frozenset(changed.deployable - files),
    )
    findings = [error] if failure.is_new and unknown.has_new_inputs else []
    return Outcome([], [unknown], findings, [error], Coverage(unfinished=old), Coverage(unfinished=new))


class PairComparison:
    is_contained = False
    """Whether the change concerns no unit that it leaves alone, and brings no new result."""
    is_shortened = False
    """Whether that has spared the cluster its checks."""

    def __init__(self, pair: EntryPair, trees: Trees, both: BothSides) -> None:
        self._pair = pair
        self._trees = trees
        self.both = both
        old_units, new_units = (cluster.units if cluster else [] for cluster in self.both[:2])
        shared = {id(unit.resources) for unit in old_units} & {id(unit.resources) for unit in new_units}
        for unit in (*old_units, *new_units):
            if id(unit.resources) not in shared:
                _fail_if_unprintable(unit)
        self._old, self._new = (
            Side(old_units),
            Side(new_units, self.both.new.objects if self.both.new else None),
        )
        self._unknowns = Unknowns(trees, self.both, self._old, self._new)
        self._units = [*old_units, *new_units]

    def may_be_contained(self) -> bool:
        """Return whether the units, each by itself, have no news beside their objects."""
        # The old side has a skipped unit only where it could take over the new one.
        old, new = (
            {key: unit.is_skipped for key, unit in side.units.items() if not is_release(unit)}
            for side in (self._old, self._new)
        )
        in_doubt = (
            unit for *pair, each in self._unknown_units if each.has_new_inputs for unit in pair if unit
        )
        return (
            old == new
            and not any(unit.has_failed or not is_release(unit) for unit in in_doubt)
            and not self._new_results(lambda cluster: [])
        )

    def outcome(self, *, checks_together: bool) -> Outcome:
        changes = self._changes
        in_doubt = [new for _, new, each in self._unknown_units if new and each.has_new_inputs]
        if changes:
            clusters = filter(None, self.both[:2])  # they share most
            resources = dict.fromkeys(each for cluster in clusters for each in cluster.resources)
            # Definitions are most of a cluster's bulk, and nest no Secret.
            note_resources([each for each in resources if each.kind != "CustomResourceDefinition"])
            known_values()  # now, on all cores
        has_checks = checks_together and changes and not self.is_shortened
        findings = [
            *(error for unit in in_doubt for error in errors_in(unit.results)),
            *self._new_results(_across if has_checks else lambda cluster: []),
            *self._unfollowed(),
        ]
        if self._pair.is_speculative:
            findings = [adjust_severity(result, "uncertain") for result in findings]
        roots = {file for entry in (self._pair.old, self._pair.new) if entry for file in entry.files}
        return Outcome(
            list(map(self._placed, changes)),
            list(self._not_compared()),
            [_portable(result) for result in findings],
            [] if self.is_contained else [_portable(result) for result in self._obstacles()],
            self._coverage_of(self.both.old),
            self._coverage_of(self.both.new),
            read=frozenset(
                self._read_by([unit for unit in self._units if unit.renderer.is_controller])
                | self._trees.files.read_by(set(map(os.path.realpath, roots)))
            ),
            built=frozenset(self._read_by([unit for unit in self._units if not unit.renderer.is_controller])),
            is_contained=self.is_contained,
        )

    def _coverage_of(self, cluster: RenderedCluster | None) -> Coverage:
        coverage = Coverage.of(cluster) if cluster else Coverage()
        if not cluster or self._pair.either.role != "root chart" or self._changes:
            return coverage
        # The values that the root hands down may hide a chart's change, so that chart is built alone too.
        root, own = cluster.units[0].renderer.context.repository.root, cluster.units[0].inputs
        changed = (real for path in self._trees.files.paths for real in self._trees.files.real_paths(path))
        charts = {each for each in changed if each in coverage.rendered and is_chart_content(each, root)}
        return coverage._replace(rendered=coverage.rendered - (charts - own))

    @cached_property
    def _changes(self) -> list[RawChange]:
        return compare(self._old, self._new)

    @cached_property
    def _unknown_units(self) -> list[tuple[Unit | None, Unit | None, NotCompared]]:
        return [
            (old, new, self._unknowns.describe(self._pair, old, new)) for old, new in self._unknowns.pairs()
        ]

    def _not_compared(self) -> Iterator[NotCompared]:
        for old, new, each in self._unknown_units:
            if each.has_new_inputs or each.suspects or not (self.is_contained or self._pair.is_speculative):
                reason, remedy = self._unknowns.explain(self._pair, old, new)
                yield each._replace(reason=reason, remedy=remedy)
        yield from self._unknowns.orphans(self._pair)

    def _read_by(self, units: list[Unit]) -> set[str]:
        return self._trees.files.read_by(set().union(*(unit.inputs for unit in units)))

    def _new_results(self, across: Callable[[RenderedCluster], list[Result]]) -> list[Result]:
        """Return the results of the units, and those that `across` adds, which only the new side has."""

        def results_of(cluster: RenderedCluster | None, other: Side) -> list[Result]:
            if cluster is None:
                return []
            results = [
                # The report names such a unit as not compared.
                adjust_severity(each, "judged-elsewhere")
                if unit.resources is None
                and each.severity == "warning"
                and code_named(each.code).note_in_check
                else each
                for unit in cluster.units
                if not ((twin := other.counterpart(unit)) and twin.results is unit.results)
                for each in unit.results
            ]
            return results + across(cluster)

        results = results_of(self.both.new, self._old)

        def key(result: Result) -> object:
            """A note that becomes a warning is new."""
            return result.severity == "info", *finding_keys([result], self._trees)

        known = set(map(key, results_of(self.both.old, self._new))) if results else set()
        return [result for result in results if key(result) not in known]

    def _placed(self, raw: RawChange) -> RawChange:
        change = raw.change._replace(cluster=self._pair.name)
        if change.alerts or change.action in ("deleted", "left"):
            change = change._replace(position=self._position_of(change.object))
        return raw._replace(change=change)

    def _position_of(self, identity: Identity) -> Position | None:
        """Return where an object is written, or was. The file is named as in the work tree."""
        resource = self._by_identity.get(identity)
        if not (position := resource and resource.at.position()):
            return None
        old_root, new_root = self._trees.files.roots
        real = os.path.realpath(position.file)
        return (
            position._replace(file=display(new_root + real[len(old_root) :]))
            if is_inside(real, old_root)
            else position
        )

    @cached_property
    def _by_identity(self) -> dict[Identity, Resource]:
        return {
            address.identity._replace(namespace=owned.resource.namespace): owned.resource
            for side in (self._old, self._new)
            for address, (owned, *_) in side.objects.items()
        }

    def _unfollowed(self) -> Iterator[Result]:
        if self._trees.new.repository.options.name or not self.both.new:
            return
        if self._pair.either.role != "kustomization":
            return
        followed = {Key.of(unit.declaration) for unit in self.both.new.units}
        for resource in self.both.new.resources:
            if unit_kind(resource) and Key.of(resource) not in followed:
                message = f"what the {resource.kind}s in the output build is not compared"
                yield Result("warning", "diff-not-recursive", message, resource.at, "add --recursive")
                return

    def _obstacles(self) -> list[Result]:
        obstacles: list[Result] = []
        for cluster in (self.both.old, self.both.new):
            if cluster and all(
                unit.resources is None and unit.key not in self.both.alike for unit in cluster.units
            ):
                results = errors_in(cluster.unit_results) or [
                    adjust_severity(result, "nothing-rendered")
                    for unit in cluster.units
                    for result in unit.results
                    if result.severity == "warning"
                    and (
                        not (self._trees.checkout and unit.inputs) or self._trees.changed.touches(unit.inputs)
                    )
                ]
                obstacles += map(self._trees.name_of_old, results) if cluster is self.both.old else results
        return obstacles


def _across(cluster: RenderedCluster) -> list[Result]:
    return cluster.check_together() + check_applying(cluster)


def _fail_if_unprintable(unit: Unit) -> None:
    try:
        for resource in unit.resources or ():
            to_json_data(resource.body)
    except InputError as error:
        unit.resources, unit.results = None, [*unit.results, Result.from_error(error)]


def _portable(result: Result) -> Result:
    """Return the result masked, and with a line in place of the whole text of its file."""
    position = result.at.position() if result.at else None
    at = Place(Source(position.file, b""), mark=position[1:]) if position else None
    masked = result.masked()
    help = result.help if masked.help == result.help else masked.help  # a suggestion stays one
    return masked._replace(help=help, at=at, resource=None, field=())
