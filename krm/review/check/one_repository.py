"""Check some paths of one repository: its clusters and kustomizations, and then what none of them reached."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.layout import Layout
from krm.model.items.findings import Finding, Policy, merge, settle
from krm.model.items.severity import adjust_severity
from krm.review.check.components import never_matched
from krm.review.check.entry_points import CheckedEntry, check_entry
from krm.review.check.orphans import orphans
from krm.review.check.report import Counts, Report
from krm.review.check.scope import Scope
from krm.review.check.undeployed import undeployed_results, validated_as_written

CheckEntries = Callable[[Sequence[EntryPoint]], list[CheckedEntry]]


def check_repository(
    repository: Repository, paths: Sequence[str], progress: Progress, flags: Policy
) -> Report:
    """Return the report. `flags` holds what the command line says about notes and silenced codes."""
    scope, policy = Scope(repository, paths), repository.policy(flags._replace(is_check=True))
    check_one = partial(check_entry, scope, policy)
    return check_scope(scope, policy, lambda entries: run_jobs(check_one, entries, progress, repository))


def check_scope(scope: Scope, policy: Policy, run: CheckEntries) -> Report:
    """Return the report. `run` checks some entry points, and may answer from what was rendered before."""
    repository = scope.layout.repository
    layout, survey = scope.layout, scope.layout.survey
    checked: list[CheckedEntry] = []
    coverage = Coverage()
    while entries := layout.next_entry_points(coverage):
        checked += (wave := run(entries))
        coverage = Coverage.joined([coverage, *(each.coverage for each in wave)])
    counts = Counts(len(scope.survey.buildable))
    findings = list(_parts_built_alone(layout, checked, run, policy.with_notes))
    for one in checked:
        counts.add(one.counts)
        findings += one.findings if one.entry.is_deployed else map(_as_note, one.findings)
    results = [*undeployed_results(layout, checked), *validated_as_written(scope, coverage, counts)]
    unused = [each.entry.path for each in checked if not each.entry.is_deployed]
    errors = (each.position for each in findings if each.severity == "error" and each.position)
    broken = {os.path.dirname(os.path.realpath(position.file)) for position in errors}
    results += orphans(layout, coverage, {*unused, *broken, *survey.reached_from(layout.undeployed)})
    findings += filter(scope.has, [*settle(results, policy), *_unmatched_in_components(layout, checked)])
    settings = [*repository.results, *scope.survey.results]
    if not coverage.has_failure:
        repository.used_sources |= coverage.used_sources
        settings += repository.unused_sources(flags_only=not scope.is_whole)
    findings += (each for each in settle(settings, policy) if not each.position or scope.has(each))
    return Report(merge(each for each in findings if policy.shows(each.severity, each.code)), counts)


def _as_note(finding: Finding) -> Finding:
    return adjust_severity(finding, "judged-elsewhere")


def _parts_built_alone(
    layout: Layout,
    checked: Sequence[CheckedEntry],
    run: CheckEntries,
    with_notes: bool,
) -> Iterator[Finding]:
    """Yield what is wrong with the bases. It is only a note if one of a base's users builds."""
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
        yield from (each if counts else _as_note(each) for each in part.findings)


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
