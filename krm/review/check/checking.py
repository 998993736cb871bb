"""`krm check`: render everything that concerns some paths, and report each problem once.

report = check(["clusters", "apps"], RepositoryOptions(), progress, Policy())
"""

import os
from collections.abc import Sequence

from krm.base.errors import InputError
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.model.items.findings import Finding, Policy, by_cause, merge, settle
from krm.model.items.results import Result
from krm.review.check.one_repository import check_repository
from krm.review.check.report import Counts, Report


def check(paths: Sequence[str], options: RepositoryOptions, progress: Progress, flags: Policy) -> Report:
    """Return the report. `flags` holds what the command line says about notes and silenced codes."""
    findings: list[Finding] = []
    counts, older, has_findings = Counts(), 0, False
    for repository, own_paths in Repository.around_each(paths, options):
        with repository:
            report = check_repository(repository, own_paths, progress, flags)
        has_findings |= bool(report.findings)
        if options.base:
            report = _new_since_base(report, repository, own_paths, progress, flags)
        findings += report.findings
        older += report.older
        counts.add(report.counts)
    if not (
        counts.kustomizations or counts.units or counts.validated or counts.without_schema or has_findings
    ):
        message = f"there is nothing to check in {', '.join(paths)}"
        findings += settle([Result("warning", "check-nothing", message)], flags)
    return Report(merge(findings), counts, options.base, older)


def _new_since_base(
    report: Report, repository: Repository, paths: Sequence[str], progress: Progress, flags: Policy
) -> Report:
    from krm.gitops.core.files.revision import checked_out, top_of
    from krm.gitops.core.files.revision_range import resolve_range
    from krm.review.baseline import split_by_age

    top = top_of(repository.root)
    with checked_out(resolve_range(repository.options.base, top).old, top) as checkout:
        old_paths = [path for path in map(checkout.in_copy, paths) if os.path.exists(path)]
        if not old_paths or not report.findings:
            return report
        try:
            with repository.at_revision(checkout) as base:
                base_findings = check_repository(base, old_paths, progress, flags).findings
        except InputError:  # its .krm.yaml was broken, so nothing is known of it
            return report
        new, old = split_by_age(report.findings, checkout.repository, base_findings, checkout.copy)
    return report._replace(findings=new, older=sum(each.severity != "info" for each in by_cause(old)))
