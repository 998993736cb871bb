"""Check some paths of one repository: its clusters and kustomizations, and then what they left over."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.layout import Layout
from krm.model.items.severity import adjust_severity
from krm.review.check.components import never_matched
from krm.review.check.findings import Finding, merged
from krm.review.check.leftovers import judged_as_written, undeployed_findings, without_errors
from krm.review.check.orphans import orphans
from krm.review.check.outcomes import Outcome, outcome_of
from krm.review.check.report import Counts, Report


def check_repository(
    repository: Repository, paths: Sequence[str], progress: Progress, *, with_notes: bool = False
) -> Report:
    def run(entries: Sequence[EntryPoint]) -> list[Outcome]:
        return run_jobs(partial(outcome_of, repository), entries, progress, repository)

    layout = Layout(repository, paths)
    outcomes = run(layout.clusters_around())  # a unit may need what its parent patches in
    coverage = Coverage.joined([each.coverage for each in outcomes])
    while entries := layout.next_entry_points(coverage):
        outcomes += (wave := run(entries))
        coverage = Coverage.joined([coverage, *(each.coverage for each in wave)])
    survey = layout.survey
    counts = Counts(len(survey.buildable))
    findings = undeployed_findings(layout, outcomes)
    for outcome in outcomes:
        counts.add(outcome.counts)
        findings += outcome.findings if outcome.entry.is_deployed else without_errors(outcome)
    findings += _parts_built_alone(layout, outcomes, run, with_notes)
    findings += _unmatched_in_components(layout, outcomes)
    results = [*repository.results, *survey.results, *judged_as_written(layout, coverage, counts)]
    unused = [each.entry.path for each in outcomes if not each.entry.is_deployed]
    errors = (each.position for each in findings if each.severity == "error" and each.position)
    broken = {os.path.dirname(os.path.realpath(position.file)) for position in errors}
    results += orphans(layout, coverage, {*unused, *broken, *survey.reached_from(layout.undeployed)})
    if not coverage.has_failure:
        repository.used_sources |= coverage.used_sources
        results += repository.unused_sources(flags_only=repository.root not in survey.tops)
    return Report(merged(findings + list(map(Finding.of, repository.apply_silence(results)))), counts)


def _parts_built_alone(
    layout: Layout,
    outcomes: Sequence[Outcome],
    run: Callable[[Sequence[EntryPoint]], list[Outcome]],
    with_notes: bool,
) -> Iterator[Finding]:
    """Yield what is wrong with the bases. It is only a note if one of a base's users builds."""
    survey, opened = layout.survey, {outcome.entry.path for outcome in outcomes if not outcome.entry.files}
    plain = [each for each in outcomes if each.entry.role == "kustomization" and each.entry.is_deployed]
    broken = {each.entry.path for each in plain if each.entry.path in each.coverage.unfinished}
    healthy = Coverage.joined([each.coverage for each in outcomes if each.entry.path not in broken])
    built = {folder for folder, file in survey.folders.items() if file in healthy.inputs}
    in_doubt = survey.included_by(broken) - built
    folders = [each for each in survey.buildable if each not in opened and (with_notes or each in in_doubt)]
    parts = run([EntryPoint(layout.repository.relative(folder), folder, "part") for folder in folders])
    judged = survey.included_by(each.entry.path for each in parts if not each.coverage.has_failure)
    for part in parts:
        counts = part.entry.path in in_doubt - judged
        yield from (each if counts else adjust_severity(each, "judged-elsewhere") for each in part.findings)


def _unmatched_in_components(layout: Layout, outcomes: Sequence[Outcome]) -> Iterator[Finding]:
    """Yield the entries that match for no user, where all users are plain kustomizations that build."""
    survey = layout.survey
    sure = [each for each in outcomes if each.entry.role == "kustomization" and each.entry.is_deployed]
    sure = [each for each in sure if not each.coverage.has_failure]
    names = {each.entry.name for each in sure}
    others = Coverage.joined([each.coverage for each in outcomes if each.entry.name not in names])
    in_doubt = {folder for folder, file in survey.folders.items() if file in others.inputs}
    in_doubt |= survey.reached_from([*others.unfinished, *layout.undeployed])
    for finding in never_matched((each.components for each in sure), survey.walked - in_doubt):
        is_silenced = finding.code in layout.repository.config.silence
        yield adjust_severity(finding, "silenced") if is_silenced else finding
