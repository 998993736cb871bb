"""Check some paths of one repository: its clusters and kustomizations, and then what none of them reached."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from krm.base.codes import code_named
from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.alone import BuiltAlone
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import is_set_aside
from krm.model.items.findings import Finding, Policy, by_cause, merge, settle
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.review.check.components import never_matched
from krm.review.check.entry_points import CheckedEntry, check_entry
from krm.review.check.exhibits import as_note, with_exhibits_as_notes
from krm.review.check.orphans import orphans
from krm.review.check.report import Counts, Report
from krm.review.check.retired import Retired, with_retired_as_suspicions
from krm.review.check.scope import Scope
from krm.review.check.undeployed import undeployed_results, validated_as_written

CheckEntries = Callable[[Sequence[EntryPoint]], list[CheckedEntry]]
Unreached = dict[Coverage, tuple[list[EntryPoint], list[Result], Retired]]
"""For what the walks have reached: the folders to build alone, the undeployed, and the retired."""
_BASES = {"base", "bases"}


def check_repository(
    repository: Repository, paths: Sequence[str], progress: Progress, flags: Policy
) -> Report:
    """Return the report. `flags` holds what the command line says about notes and silenced codes."""
    scope, policy = Scope(repository, paths), repository.policy(flags._replace(is_check=True))
    check_one = partial(check_entry, scope, policy)
    return check_scope(scope, policy, lambda entries: run_jobs(check_one, entries, progress, repository))


def check_scope(scope: Scope, policy: Policy, run: CheckEntries, known: Unreached | None = None) -> Report:
    """Return the report. `run` checks some entry points, and may answer from what was rendered before.

    `known` is filled in. It serves a later run for as long as only deployed manifests change.
    """
    repository = scope.layout.repository
    layout, survey = scope.layout, scope.layout.survey
    checked: list[CheckedEntry] = []
    coverage = Coverage()
    while entries := layout.next_entry_points(coverage):
        checked += (wave := run(entries))
        coverage = Coverage.joined([coverage, *(each.coverage for each in wave)])
    known = {} if known is None else known
    if coverage in known:
        alone = run(known[coverage][0])
    else:
        alone = list(_built_alone(scope, checked, coverage, run))
        known.clear()
        retired = Retired([each.entry for each in checked], survey)
        known[coverage] = [each.entry for each in alone], undeployed_results(layout, checked), retired
    built = coverage.rendered.union(*(each.coverage.rendered for each in alone))
    failed = {one.entry.path for one in checked if any(each.severity == "error" for each in one.findings)}
    unbuilt = [
        each
        for each in scope.survey.buildable
        if scope.survey.folders[each] not in built and each not in failed
    ]
    counts = Counts(kustomizations=len(scope.survey.buildable), unbuilt=len(unbuilt))
    findings = list(_parts_built_alone(layout, checked, run, policy.with_notes))
    for one in (*checked, *alone):
        counts.add(one.counts)
        # The unit that installs a broken chart has reported it.
        is_repeat = one.entry.role == "chart" and one.coverage.has_failure and coverage.has_failure
        findings += [] if is_repeat and f"{one.entry.path}/" in coverage.inputs else findings_of(one)
    results = [*known[coverage][1], *validated_as_written(scope, coverage, counts)]
    unused = [each.entry.path for each in checked if not each.entry.is_deployed]
    undeployed = survey.reached_from(layout.undeployed)
    unused += (folder for folder in undeployed if survey.folders.get(folder) not in coverage.inputs)
    results += orphans(layout, coverage, set(unused))
    findings += filter(scope.has, [*settle(results, policy), *_unmatched_in_components(layout, checked)])
    settings = [*repository.results, *scope.survey.results]
    if not coverage.has_failure:
        repository.used_sources |= coverage.used_sources
        settings += repository.unused_sources(flags_only=not scope.is_whole)
    findings += (each for each in settle(settings, policy) if not each.position or scope.has(each))
    if scope.is_whole and not repository.options.base:
        entries = [each.entry for each in checked]
        findings = with_exhibits_as_notes(merge(findings), entries, survey)
        entries += known[coverage][0]
        findings = with_retired_as_suspicions(findings, entries, known[coverage][2], policy)
    findings = merge(findings)
    suspicions = len(by_cause(each for each in findings if each.is_suspicion))
    shown = [each for each in findings if policy.shows(each.severity, each.code)]
    return Report(shown, counts, suspicions=suspicions)


def findings_of(checked: CheckedEntry) -> list[Finding]:
    """Return an entry point's findings. In a folder that no cluster deploys, they are only notes."""
    entry = checked.entry
    is_deployed = entry.is_deployed and not (entry.is_alone and is_set_aside(f"{entry.name}/"))
    if not is_deployed:
        return list(map(as_note, checked.findings))
    is_base = entry.role == "kustomization" and not _BASES.isdisjoint(entry.name.split("/"))
    return list(map(_left_to_an_overlay, checked.findings)) if is_base else checked.findings


def _left_to_an_overlay(finding: Finding) -> Finding:
    """Return the finding for a base that nothing here includes, whose users elsewhere may fill in a field."""
    is_omission = finding.severity == "error" and code_named(finding.code).omission
    return adjust_severity(finding, "uncertain")._replace(cause="a base") if is_omission else finding


def _built_alone(
    scope: Scope, checked: Sequence[CheckedEntry], coverage: Coverage, run: CheckEntries
) -> Iterator[CheckedEntry]:
    """Yield what can be checked of the files that a unit out of sight, or one that failed, may deploy."""
    layout, survey = scope.layout, scope.layout.survey
    files = {*survey.files, *survey.folders.values()} - coverage.rendered - survey.declarations.keys()
    files -= survey.reached_from(layout.undeployed)
    # Beside clusters, a file that leads nowhere is taken for undeployed, and is named as such.
    at_stake = survey.reached_from(coverage.unfinished)
    wanted = [
        file
        for file in files
        if (file in at_stake or os.path.dirname(file) in at_stake or not layout.is_in_a_source(file))
        and (scope.holds(file) or scope.holds(os.path.dirname(file)))
    ]
    finder = BuiltAlone(layout, [each.entry.path for each in checked if each.entry.role == "kustomization"])
    while entries := finder.next_entry_points(wanted, coverage):
        yield from (wave := run(entries))
        coverage = Coverage.joined([coverage, *(each.coverage for each in wave)])


def _parts_built_alone(
    layout: Layout,
    checked: Sequence[CheckedEntry],
    run: CheckEntries,
    with_notes: bool,
) -> Iterator[Finding]:
    """Yield the findings of bases that are built alone, as notes if one of a base's users builds."""
    survey, opened = layout.survey, {one.entry.path for one in checked if not one.entry.files}
    plain = [each for each in checked if each.entry.role == "kustomization" and each.entry.is_deployed]
    broken = {each.entry.path for each in plain if each.entry.path in each.coverage.unfinished}
    healthy = Coverage.joined([each.coverage for each in checked if each.entry.path not in broken])
    built = {folder for folder, file in survey.folders.items() if file in healthy.inputs}
    in_doubt = survey.included_by(broken) - built
    folders = [each for each in survey.buildable if each not in opened and (with_notes or each in in_doubt)]
    parts = run([EntryPoint(layout.repository.relative(folder), folder, "part") for folder in folders])
    covered = survey.included_by(each.entry.path for each in parts if not each.coverage.has_failure)
    for part in parts:
        counts = part.entry.path in in_doubt - covered
        yield from (each if counts else as_note(each) for each in part.findings)


def _unmatched_in_components(layout: Layout, checked: Sequence[CheckedEntry]) -> Iterator[Finding]:
    """Yield the entries that match for no user, where all users are plain kustomizations that build."""
    survey = layout.survey
    sure = [each for each in checked if each.entry.role == "kustomization" and each.entry.is_deployed]
    sure = [each for each in sure if not each.coverage.has_failure]
    names = {each.entry.name for each in sure}
    others = Coverage.joined([each.coverage for each in checked if each.entry.name not in names])
    in_doubt = {folder for folder, file in survey.folders.items() if file in others.inputs}
    in_doubt |= survey.reached_from([*others.unfinished, *layout.undeployed])
    return never_matched((each.components for each in sure), survey.walked - in_doubt)
