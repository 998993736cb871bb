"""Check and compare a change, with each side rendered once.

report, root = review_change([], options.replace(base="origin/main"), progress, Policy())
"""

import os
from collections.abc import Sequence
from functools import cached_property, partial

from krm.base.errors import InputError
from krm.gitops.core.cluster_checks import from_their_units
from krm.gitops.core.files.revision import top_of
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.workers import Progress
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import declarations_at
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.manifests import is_manifest, text_in
from krm.gitops.discovery.roots import root_for
from krm.model.items.findings import Finding, Policy, by_cause, merge, settle
from krm.model.items.severity import adjust_severity
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.paths import display, is_inside
from krm.review.baseline import split_by_age
from krm.review.check.components import ComponentUse
from krm.review.check.entry_points import CheckedEntry, check_entry, check_rendered
from krm.review.check.exhibits import as_note
from krm.review.check.one_repository import check_scope, findings_of
from krm.review.check.report import Counts
from krm.review.check.scope import Scope
from krm.review.diff.changes import RawChange
from krm.review.diff.comparing import Comparison
from krm.review.diff.describing import shown
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.outcomes import Outcome, compare_pair
from krm.review.diff.removed_folders import by_removed_folder, with_moves_explained
from krm.review.diff.reporting.report import Report
from krm.review.diff.settings import hold_back_schemas, stricter_policy
from krm.review.diff.trees import Trees, since_revision
from krm.review.validation.kinds import misspelt_kinds, misspelt_versions
from krm.review.verdict.consequences import with_consequences_traced, with_unreviewed_reported_once
from krm.review.verdict.gate import Gate
from krm.review.verdict.repeats import with_repeats_grouped

_OLD, _NEW = range(2)
_NO_GATE = Gate(())


def review_change(
    paths: Sequence[str],
    options: RepositoryOptions,
    progress: Progress,
    flags: Policy,
    gate: Gate = _NO_GATE,
) -> tuple[Report, str]:
    """Return the report, and the folder from which it names the changed files."""
    first = paths[0] if paths else "."
    top, root = top_of(first), root_for(first, options)
    with since_revision(options.base, root, options) as trees:
        own = [os.path.relpath(os.path.realpath(path), root) for path in paths or [root]]
        for path, relative in zip(paths, own, strict=False):
            if not any(
                os.path.lexists(f"{tree.repository.root}/{relative}") for tree in (trees.old, trees.new)
            ):
                raise InputError("path-missing", f'"{path}" exists on neither side')
        reals = [os.path.normpath(f"{trees.new.repository.root}/{each}") for each in own]
        return Review(trees, reals, flags, trusts_settings=gate.allows_settings).result(progress, gate), top


def _may_have_new_type(raw: RawChange) -> bool:
    return raw.change.action == "added" or bool(
        raw.old and raw.new and raw.old.get("apiVersion") != raw.new.get("apiVersion")
    )


class Review(Comparison):
    def __init__(
        self,
        trees: Trees,
        paths: Sequence[str],
        flags: Policy,
        *,
        trusts_settings: bool = False,
        is_shortened: bool = True,
        is_check: bool = False,
    ) -> None:
        """Unless it `trusts_settings`, a change to `.krm.yaml` silences nothing in the same review.

        With `is_check` the findings are those of `check` for the paths, and `counts` gets filled in.
        """
        # A new image tag alone would be skipped.
        is_shortened &= not (is_check or trees.new.repository.options.check_images)
        self._is_check, self.counts = is_check, Counts()
        if not trusts_settings:
            hold_back_schemas(trees)
        super().__init__(trees, paths=paths, is_shortened=is_shortened)
        flags = flags._replace(is_check=True)
        self.policy = trees.new.repository.policy(flags) if trusts_settings else stricter_policy(trees, flags)

    def result(self, progress: Progress, gate: Gate = _NO_GATE) -> Report:
        self.run(progress)
        found = self._findings(_NEW)
        new, old = self._by_age(found, self._findings(_OLD) if found else [])
        off = {pair.either.build_name for pair, _ in self.compared if pair.name in self.account.switched_off}
        new = [as_note(each) if each.builds and off.issuperset(each.builds) else each for each in new]
        has_failure = any(
            each.has_failed for _, one in self.compared for each in one.not_compared if each.files
        )
        if has_failure and any(each.severity == "error" for each in new):
            new = list(map(self._unless_a_consequence, new))
        settings = settle(self.settings_warnings(), self.policy)
        findings = with_moves_explained(by_removed_folder(merge([*new, *settings]), self.trees), self.trees)
        report = self.report()._replace(findings=findings)
        builds = {shown(pair.name): pair.either.build_name for pair, _ in self.concerned if findings}
        report = with_consequences_traced(report, builds, gate, self._is_edited)
        report = with_unreviewed_reported_once(report, gate)
        kept = [each for each in report.findings if self.policy.shows(each.severity, each.code)]
        older = sum(each.severity != "info" for each in by_cause(old))
        return with_repeats_grouped(report._replace(findings=kept, older=older), self.trees, self._is_edited)

    def _unless_a_consequence(self, finding: Finding) -> Finding:
        """Return a warning as a note if its file is unchanged, since a broken build has likely caused it."""
        return finding if self._is_edited(finding) else adjust_severity(finding, "expected")

    def _is_edited(self, finding: Finding) -> bool:
        return not finding.position or bool(
            self.trees.files.read_by({os.path.realpath(finding.position.file)})
        )

    def outcome_of(self, pair: EntryPair) -> Outcome:
        uses = ComponentUse(self.policy), ComponentUse(self.policy)
        observers = uses[_OLD].observer_for(pair.either), uses[_NEW].observer_for(pair.either)
        found = compare_pair(pair, self.trees, self.shortcut, observers, self._is_check)
        if isinstance(found, Outcome):
            return found._replace(checked=(self._check_failed(pair, _OLD), self._check_failed(pair, _NEW)))
        outcome = found.outcome(checks_together=False)
        if found.is_shortened:
            return outcome

        clusters = found.both.old, found.both.new
        # Only the new side can build a shared object again, so tracing would place its findings differently.
        shared = set.intersection(*(set(each.resources if each else ()) for each in clusters))

        def check(side: int) -> CheckedEntry | None:
            if not ((entry := (pair.old, pair.new)[side]) and (cluster := clusters[side])):
                return None
            before = None if side == _OLD else found.both.old.units if found.both.old else ()
            return check_rendered(self._scopes[side], self.policy, entry, cluster, uses[side], before, shared)

        new = check(_NEW)
        if new and found.both.new and any(map(_may_have_new_type, outcome.changes)):
            before = found.both.old.resources if found.both.old else ()
            typos = [*misspelt_kinds(before, found.both.new), *misspelt_versions(before, found.both.new)]
            results = from_their_units(typos, found.both.new.units)
            new.findings.extend(settle(results, self.policy, new.entry.build_name))
        old = check(_OLD) if new is None or new.findings or new.components.misses else None
        if outcome.is_contained and old and new and not self._is_check:
            fresh, _ = self._by_age(new.findings, old.findings)
            return outcome._replace(checked=(None, new._replace(findings=fresh)) if fresh else None)
        return outcome._replace(checked=(old, new))

    def _by_age(self, findings: list[Finding], base: list[Finding]) -> tuple[list[Finding], list[Finding]]:
        old_root, new_root = self.trees.files.roots
        return split_by_age(findings, new_root, base, old_root, self.trees.moves.renamed)

    def _check_failed(self, pair: EntryPair, side: int) -> CheckedEntry | None:
        entry = (pair.old, pair.new)[side]
        return entry and check_entry(self._scope(side), self.policy, entry, None if side == _OLD else ())

    def _findings(self, side: int) -> list[Finding]:
        pairs = self.compared if self._is_check else self.concerned
        checked = (outcome.checked[side] for _, outcome in pairs if outcome.checked)
        findings = [finding for each in checked if each for finding in findings_of(each)]
        if self._is_check or self._changes_layout:
            report = check_scope(self._scope(side), self.policy, partial(self._as_checked, side))
            findings += filter(self._is_in_paths, report.findings)
            self.counts = report.counts if side == _NEW else self.counts
        return merge(findings)

    def _as_checked(self, side: int, entries: Sequence[EntryPoint]) -> list[CheckedEntry]:
        """Answer `check` from the comparison, for the findings about what no unit has read."""
        known = {
            entry.path: outcome
            for pair, outcome in self.compared
            if (entry := (pair.old, pair.new)[side]) and not entry.is_alone
        }
        answers = []
        for entry in entries:
            if entry.is_alone or entry.role == "part":
                continue
            if (outcome := known.get(entry.path)) is None:
                coverage = Coverage(unfinished=frozenset(entry.files or [entry.path]))
            elif outcome.checked and (checked := outcome.checked[side]):
                answers.append(checked._replace(entry=entry))
                continue
            else:
                coverage = (outcome.old_coverage, outcome.new_coverage)[side]
            # Its Components were not watched, so it proves nothing of what they match.
            unwatched = entry._replace(role="part") if entry.role == "kustomization" else entry
            answers.append(CheckedEntry(unwatched, [], coverage, Counts(), ComponentUse(self.policy)))
        return answers

    @cached_property
    def _changes_layout(self) -> bool:
        """Whether the change may leave a file undeployed, or deploy one that it has not touched."""
        trees, layout, coverage = self.trees, self.finder.layout, self.account.coverage
        declaring = layout.survey.declarations.keys() | layout.survey.unreadable.keys() if layout else set()

        def is_plain(path: str) -> bool:
            reals = list(filter(os.path.lexists, trees.files.real_paths(path)))
            if not coverage.inputs.issuperset(reals) or not declaring.isdisjoint(reals):
                return False
            if os.path.basename(path) not in FILE_NAMES:
                return all(map(is_manifest, reals)) and (len(reals) == 2 or not declarations_at(reals[0]))
            old, new = (set(text_in(real).splitlines()) for real in trees.files.real_paths(path))
            entries = (os.path.join(os.path.dirname(path), line.strip("- ")) for line in old ^ new)
            return len(reals) == 2 and trees.files.deployable.issuperset(map(os.path.normpath, entries))

        return bool(trees.changed_settings) or not all(map(is_plain, trees.files.deployable))

    @cached_property
    def _scopes(self) -> tuple[Scope, Scope]:
        """The check of a rendered cluster seldom needs the survey of the old tree, which is slow."""
        trees = self.trees
        old, new = Scope(trees.old.repository, self._checked_paths(_OLD)), self._scope(_NEW)
        reals = (real for path in trees.files.paths for real in trees.files.real_paths(path))
        if new.layout.survey.declarations and not (
            trees.changed_settings or any(map(declarations_at, reals))
        ):
            old.unit_files = set(map(trees.changed.in_old, new.unit_files))
        return old, new

    def _scope(self, side: int) -> Scope:
        layout = self.finder.old_layout if side == _OLD else self.finder.layout
        assert layout  # both trees have a root
        return Scope(layout.repository, self._checked_paths(side), layout)

    def _checked_paths(self, side: int) -> list[str]:
        paths = self.paths if self._is_check else [self.trees.new.repository.root]
        in_old = filter(os.path.exists, map(self.trees.changed.in_old, paths))
        return list(in_old if side == _OLD else map(display, paths))

    def _is_in_paths(self, finding: Finding) -> bool:
        if not finding.position:
            return True
        file = os.path.realpath(finding.position.file)
        return any(
            is_inside(file, top) for path in self.paths for top in (path, self.trees.changed.in_old(path))
        )
