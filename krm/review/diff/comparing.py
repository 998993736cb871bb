"""Compare two trees: every cluster, and every kustomization that nothing includes.

with since_revision("origin/main", ".", options) as trees:
    report = compare_trees(trees)
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from krm.base.errors import InputError
from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.coverage import Coverage
from krm.model.items.findings import Policy, by_cause, settle
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.diff.changes import RawChange, is_same_data
from krm.review.diff.describing import describe, shown
from krm.review.diff.entry_pairs import EntryPair, EntryPairs
from krm.review.diff.immutable import refused_changes
from krm.review.diff.outcomes import Outcome, outcome_of
from krm.review.diff.reporting.report import Report
from krm.review.diff.trees import Trees

_NO_FLAGS = Policy()


class NothingCompared(Exception):
    """No part of the trees could be built on both sides."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results


def compare_trees(
    trees: Trees, progress: Progress = lambda done, total: None, flags: Policy = _NO_FLAGS
) -> Report:
    """Return the report, or raise NothingCompared or InputError."""
    if trees.checkout:
        _ = trees.can_share_units  # reads both trees, so before the workers are forked
    finder, old_coverage, new_coverage = EntryPairs(trees), Coverage(), Coverage()
    pairs: list[EntryPair] = []
    outcomes: list[Outcome] = []
    while wave := finder.next_pairs(old_coverage, new_coverage):
        pairs += wave
        outcomes += run_jobs(partial(outcome_of, trees=trees), wave, progress, trees)
        old_coverage = Coverage.joined([outcome.old_coverage for outcome in outcomes])
        new_coverage = Coverage.joined([outcome.new_coverage for outcome in outcomes])
    if not pairs:
        help = "name a kustomization, a cluster, or a file with Flux Kustomizations or Argo CD Applications"
        raise InputError(
            "kustomization-missing", f"there is nothing to render in {trees.new.path}", help=help
        )
    if all(outcome.obstacles for outcome in outcomes):
        raise NothingCompared([result for outcome in outcomes for result in outcome.obstacles])
    findings = [*_about_settings(trees, old_coverage | new_coverage), *finder.unreadable(new_coverage)]
    findings += (result for outcome in outcomes for result in outcome.findings)
    return Report(
        {shown(pair.name): pair.either.role == "cluster" for pair in pairs},
        describe(_with_relocations_joined(pairs, outcomes)),
        [
            each._replace(cluster=shown(each.cluster), unit=shown(each.unit), reason=shown(each.reason))
            for outcome in outcomes
            for each in outcome.not_compared
        ],
        by_cause(settle(findings, trees.new.repository.policy(flags))),
    )


def _about_settings(trees: Trees, coverage: Coverage) -> Iterator[Result]:
    """Yield the new warnings about `.krm.yaml`, and those about flags."""
    old, new = trees.old.repository, trees.new.repository
    known = {result.message for result in old.results}
    yield from (result for result in new.results if result.message not in known)
    new.used_sources |= coverage.used_sources
    yield from new.unused_sources(flags_only=True)


def _with_relocations_joined(pairs: Sequence[EntryPair], outcomes: Sequence[Outcome]) -> list[RawChange]:
    """Return all changes. A folder or loose file that is renamed does not delete its objects and add them."""
    by_name = {pair.name: pair for pair in pairs}

    def is_loose(raw: RawChange) -> bool:
        pair = by_name[raw.change.cluster]
        return pair.either.role == "units" or (pair.either.role != "cluster" and not (pair.old and pair.new))

    changes = [raw for outcome in outcomes for raw in outcome.changes]
    arrivals = defaultdict(list)
    for index, raw in reversed(list(enumerate(changes))):
        if raw.change.action == "added" and is_loose(raw):
            arrivals[raw.change.object, raw.change.unit].append(index)
    departed = set()
    for index, raw in enumerate(changes):
        found = arrivals.get((raw.change.object, raw.change.unit))
        if not (found and raw.change.action in ("deleted", "left") and is_loose(raw)):
            continue
        if changes[found[-1]].change.cluster != raw.change.cluster:  # else they differ in their destination
            arrival = found.pop()
            changes[arrival] = _relocated(raw, changes[arrival])
            departed.add(index)
    return [raw for index, raw in enumerate(changes) if index not in departed]


def _relocated(gone: RawChange, arrived: RawChange) -> RawChange:
    assert gone.old and arrived.new
    change = arrived.change._replace(notes=(*arrived.change.notes, f"was in {gone.change.cluster}"))
    if is_same_data(gone.old, arrived.new):
        return RawChange(change._replace(action="moved"))
    alerts = tuple(refused_changes(Resource(gone.old), Resource(arrived.new)))
    return RawChange(change._replace(action="changed", alerts=alerts), gone.old, arrived.new)
