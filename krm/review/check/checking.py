"""`krm check`: render everything that concerns some paths, and report each problem once.

report = check(["clusters", "apps"], RepositoryOptions(), progress, Policy())
"""

from collections.abc import Callable, Sequence

from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.gitops.discovery.roots import repositories_around
from krm.model.items.findings import Policy, merge, settle
from krm.model.items.results import Result
from krm.review.check.one_repository import check_repository
from krm.review.check.report import Counts, Report

CheckOne = Callable[[Repository, Sequence[str], Progress, Policy], Report]


def check(
    paths: Sequence[str],
    options: RepositoryOptions,
    progress: Progress,
    flags: Policy,
    check_one: CheckOne = check_repository,
) -> Report:
    """Return the report. `flags` holds what the command line says about notes and silenced codes."""
    reports = []
    for repository, own_paths in repositories_around(paths, options):
        with repository:
            reports.append(check_one(repository, own_paths, progress, flags))
    findings, counts = [finding for each in reports for finding in each.findings], Counts()
    for each in reports:
        counts.add(each.counts)
    older, suspicions = sum(each.older for each in reports), sum(each.suspicions for each in reports)
    accounts = [one for each in reports for one in each.accounts]
    if not (
        counts.kustomizations
        or counts.units
        or counts.validated
        or counts.without_schema
        or findings
        or older
        or suspicions
        or any(account["fileCounts"]["reviewed"] for _, account in accounts)  # as when built alone
    ):
        message = f"there is nothing to check in {', '.join(paths)}"
        findings += settle([Result("warning", "check-nothing", message)], flags)
    return Report(merge(findings), counts, options.base, older, accounts, suspicions)
