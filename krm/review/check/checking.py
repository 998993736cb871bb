"""`krm check`: render everything below some paths, and report each problem once.

report = check(["clusters", "apps"], RepositoryOptions(), progress)
"""

from collections.abc import Sequence

from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.model.items.results import Result
from krm.review.check.findings import Finding, merged
from krm.review.check.one_repository import check_repository
from krm.review.check.report import Counts, Report


def check(
    paths: Sequence[str], options: RepositoryOptions, progress: Progress, *, with_notes: bool = False
) -> Report:
    """Return the report. Without `with_notes`, the builds that could only give notes are skipped."""
    findings: list[Finding] = []
    counts, older, has_findings = Counts(), 0, False
    for repository, own_paths in Repository.around_each(paths, options):
        with repository:
            report = check_repository(repository, own_paths, progress, with_notes=with_notes)
        has_findings |= bool(report.findings)
        if options.base:
            from krm.review.check.since import new_since

            report = new_since(report, repository, own_paths, progress)
        findings += report.findings
        older += report.older
        counts.add(report.counts)
    if not (counts.kustomizations or counts.units or has_findings):
        message = f"there is nothing to check in {', '.join(paths)}"
        findings.append(Finding.of(Result("warning", "check-nothing", message)))
    return Report(merged(findings), counts, options.base, older)
