"""Compare two trees: every cluster, every folder that nothing includes, and what else the change touches.

with since_revision("origin/main", ".", options) as trees:
    report = compare_trees(trees)
"""

import os
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import declared_paths
from krm.gitops.discovery.deployers import nothing_to_render
from krm.gitops.discovery.manifests import is_exhibit
from krm.model.items.findings import Policy, by_cause, settle
from krm.model.items.results import Result, printable
from krm.orchestrator.load.paths import ancestors, is_inside
from krm.review.diff.account import Account
from krm.review.diff.danger_groups import with_dangers_grouped
from krm.review.diff.describing import describe, shown
from krm.review.diff.entry_pairs import EntryPair, EntryPairs
from krm.review.diff.outcomes import Outcome, compare_pair
from krm.review.diff.relocations import with_relocations_joined
from krm.review.diff.removed_folders import by_removed_folder
from krm.review.diff.reporting.report import Change, NotCompared, Report
from krm.review.diff.settings import hold_back_exclusions, loosened_schemas, stricter_policy
from krm.review.diff.shortcut import Shortcut
from krm.review.diff.switched_off import switched_off_pairs
from krm.review.diff.team_rules import weakened_rules
from krm.review.diff.trees import Trees

_NO_FLAGS = Policy()
_IF_DEPLOYED = "no unit in sight deploys this folder, but one that was not expanded may"


class NothingCompared(Exception):
    """No part of the trees could be built on both sides."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results


def compare_trees(
    trees: Trees,
    progress: Progress = lambda done, total: None,
    flags: Policy = _NO_FLAGS,
    *,
    is_shortened: bool = True,
) -> Report:
    """Return the report of `krm diff`, or raise NothingCompared or InputError."""
    comparison = Comparison(trees, is_shortened=is_shortened)
    comparison.run(progress)
    outcomes = [outcome for _, outcome in comparison.compared]
    if not (outcomes or comparison.finder.has_manifests):
        raise nothing_to_render(trees.new.path)
    if outcomes and all(outcome.obstacles for outcome in outcomes):
        raise NothingCompared(by_removed_folder((one for each in outcomes for one in each.obstacles), trees))
    live = (each for pair, each in comparison.compared if pair.name not in comparison.account.switched_off)
    results = [*comparison.settings_warnings(), *(result for each in live for result in each.findings)]
    policy = stricter_policy(trees, flags) if trees.checkout else trees.new.repository.policy(flags)
    return comparison.report()._replace(findings=by_cause(by_removed_folder(settle(results, policy), trees)))


class Comparison:
    def __init__(self, trees: Trees, *, paths: Sequence[str] = (), is_shortened: bool = True) -> None:
        """With `paths`, all of the trees is laid out as `check` does, and the report keeps to those paths."""
        self.trees = trees
        self.hidden_by_settings = [
            *hold_back_exclusions(trees),
            *weakened_rules(trees),
            *loosened_schemas(trees),
        ]
        self.finder = EntryPairs(trees, finds_all=bool(paths))
        self.shortcut = Shortcut(trees, self.finder.layout, is_taken=is_shortened, validates=bool(paths))
        self.compared: list[tuple[EntryPair, Outcome]] = []
        self._coverages = Coverage(), Coverage()  # of the old side and the new
        self.paths = [os.path.realpath(path) for path in paths]

    def outcome_of(self, pair: EntryPair) -> Outcome:
        """Compare one pair. This runs in a worker."""
        found = compare_pair(pair, self.trees, self.shortcut)
        return found if isinstance(found, Outcome) else found.outcome(checks_together=not self.paths)

    def run(self, progress: Progress) -> None:
        def compare(wave: list[EntryPair]) -> bool:
            if not wave:
                return False
            outcomes = run_jobs(self.outcome_of, wave, progress, self.trees, may_be_quick=bool(self.compared))
            self.compared += zip(wave, outcomes, strict=True)
            old, new = zip(
                self._coverages, *((each.old_coverage, each.new_coverage) for each in outcomes), strict=True
            )
            self._coverages = Coverage.joined(old), Coverage.joined(new)
            return True

        files = self.trees.files  # reads both trees, so before the workers are forked
        before, after = self.trees.old.repository, self.trees.new.repository
        before.other_side = after, [files.real_paths(each)[::-1] for each in files.deployable]
        after.other_side = before, [files.real_paths(each) for each in files.deployable]
        while compare(self.finder.next_pairs(*self._coverages)):
            pass
        unseen = list(
            filter(self._account_so_far().may_have_unseen_effect, self._named_files - files.bystanders)
        )
        while compare(self.finder.next_alone(unseen, *self._coverages)):
            pass

    @cached_property
    def account(self) -> Account:
        return self._account_so_far()

    def _account_so_far(self) -> Account:
        off = switched_off_pairs(self.trees, self.finder, self.compared, self.paths)
        return Account(self.trees, self.finder.layout, self.compared, Coverage.joined(self._coverages), off)

    @cached_property
    def concerned(self) -> list[tuple[EntryPair, Outcome]]:
        """The pairs that lie in the paths, or read a changed file that does."""
        return [
            (pair, outcome)
            for pair, outcome in self.compared
            if self._is_named(pair) or not self._named_files.isdisjoint(self._files_of(pair, outcome))
        ]

    def report(self) -> Report:
        """Return the report, without findings."""
        account = self.account
        files = self._named_files.union(
            *(self._files_of(*each) for each in self.concerned if self._is_named(each[0]))
        )
        pairs = {shown(pair.name): (pair, outcome) for pair, outcome in self.concerned}
        undeployed = {name for name, (pair, _) in pairs.items() if account.is_undeployed(pair)}
        switched_off = set(map(shown, account.switched_off))
        is_example = cache(lambda name: self._is_example(*pairs[name]))

        def rated(change: Change) -> Change:
            if change.cluster in undeployed:
                return change._replace(alerts=(), is_deployed=False)
            if change.alerts and change.cluster in switched_off:
                return change.without_dangers("it is switched off")
            if change.alerts and is_example(change.cluster):
                return change.without_dangers("it is a test, an example or an archive")
            if change.alerts and pairs[change.cluster][0].either.is_alone and self._is_still_listed(change):
                return change.without_dangers("the build that still lists its file fails")
            if change.alerts and not pairs[change.cluster][0].either.is_deployed:
                return change._replace(alerts=(*change.alerts[:-1], f"{change.alerts[-1]} ({_IF_DEPLOYED})"))
            return change

        changes = list(map(rated, describe(with_relocations_joined(self.concerned))))
        return Report(
            {shown(pair.name): pair.either.role == "cluster" for pair, _ in self.concerned},
            with_dangers_grouped(changes, self.trees),
            list(self._not_compared()),
            [],
            [
                each._replace(path=printable(each.path), reason=shown(each.reason), remedy=shown(each.remedy))
                for each in account.of(files)
            ],
            list(map(shown, self.hidden_by_settings)),
        )

    def _is_example(self, pair: EntryPair, outcome: Outcome) -> bool:
        """Return whether a change keeps to tests, examples or archives that no unit may deploy."""
        entry, repository = pair.either, self.trees.new.repository
        if entry.is_named or not (entry.is_alone or entry.role == "kustomization"):
            return False
        # An example may include a live base, of which it is the only build.
        files = outcome.read | outcome.built
        asked_for = map(repository.relative, self.paths or [self.trees.new.top])
        if not files or any(is_exhibit(f"{path}/") for path in asked_for):
            return False
        return all(map(is_exhibit, (f"{entry.name}/", *files))) and not any(
            map(self.account.may_be_read_by_a_unit, files)
        )

    def _is_still_listed(self, change: Change) -> bool:
        """Return whether an object's file is gone while a kustomization or unit names it, so none prunes."""
        if not (change.action == "deleted" and change.position and self.finder.layout):
            return False
        file = os.path.realpath(change.position.file)
        gone = {path for path in ancestors(file) if not os.path.lexists(path)}
        path = os.path.relpath(file, self.trees.files.roots[1])
        survey = self.finder.layout.survey
        own = next((each for each in ancestors(file) if each in survey.folders), None)
        is_named = own is not None and not survey.named_by(own).isdisjoint(gone)
        is_named |= not self._declared_folders.isdisjoint(gone)
        return is_named and self.account.of([path])[0].state == "unreviewed"

    @cached_property
    def _declared_folders(self) -> set[str]:
        """The folders that the new tree's units name, apart from those in examples and archives."""
        assert self.finder.layout
        declarations, repository = self.finder.layout.survey.declarations, self.trees.new.repository
        live = (found for at, found in declarations.items() if not is_exhibit(repository.relative(at)))
        paths = (path for found in live for each in found for path in declared_paths(each))
        return {f"{repository.root}/{path}" for path in paths}

    def settings_warnings(self) -> Iterator[Result]:
        """Yield the new warnings about `.krm.yaml`, those about flags, and the files that cannot be read."""
        old, new = self.trees.old.repository, self.trees.new.repository
        known = {(each.code, each.message) for each in old.results}
        yield from (each for each in new.results if (each.code, each.message) not in known)
        new.used_sources |= self.account.coverage.used_sources
        if not any(outcome.is_contained for _, outcome in self.compared):  # a skipped unit may use one
            yield from new.unused_sources(flags_only=True)
        yield from self.finder.unreadable(self._coverages[1])

    def _not_compared(self) -> Iterator[NotCompared]:
        for pair, outcome in self.concerned:
            is_speculative = pair.is_speculative or pair.name in self.account.switched_off
            for each in outcome.not_compared:
                is_in_doubt = bool(self.account.files_left_by(pair, each))
                if is_in_doubt or each.has_new_inputs or not (outcome.is_contained or is_speculative):
                    yield each._replace(
                        cluster=shown(each.cluster),
                        unit=shown(each.unit),
                        reason=shown(each.reason),
                        remedy=shown(each.remedy),
                        has_new_inputs=is_in_doubt or each.has_new_inputs,
                        is_speculative=is_speculative and not is_in_doubt,
                    )

    def _files_of(self, pair: EntryPair, outcome: Outcome) -> frozenset[str]:
        left = (self.account.files_left_by(pair, each) for each in outcome.not_compared)
        return outcome.read.union(outcome.built, *left)

    def _is_named(self, pair: EntryPair) -> bool:
        real = f"{self.trees.new.repository.root}/{pair.either.name}"
        return not self.paths or any(is_inside(os.path.normpath(real), path) for path in self.paths)

    @cached_property
    def _named_files(self) -> set[str]:
        """The changed files in the paths, whether or not anything reads them."""
        trees, files = self.trees, self.trees.files
        old_top, new_top = (
            os.path.relpath(tree.top, root)
            for tree, root in zip((trees.old, trees.new), files.roots, strict=True)
        )
        if trees.new.repository.options.name or old_top != new_top:
            return set()
        tops = self.paths or [trees.new.top]
        return {
            path for path in files.paths if any(is_inside(files.real_paths(path)[1], top) for top in tops)
        }
