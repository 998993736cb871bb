"""`krm check --base`: check both sides, keep the new findings, and account for the changed files."""

import os
from collections.abc import Sequence

from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.model.items.findings import Finding, Policy, by_cause, merge
from krm.orchestrator.load.paths import display
from krm.review.baseline import split_by_age
from krm.review.check.one_repository import check_paths
from krm.review.check.report import Report
from krm.review.diff.reporting.formats import account_as_data
from krm.review.diff.reporting.wording import file_totals
from krm.review.diff.settings import stricter_policy
from krm.review.diff.trees import since_revision
from krm.review.verdict.formats import about_files
from krm.review.verdict.gate import Gate
from krm.review.verdict.reviewing import Review


def check_since_base(
    repository: Repository, paths: Sequence[str], progress: Progress, flags: Policy
) -> Report:
    relative = [repository.relative(os.path.realpath(path)) for path in paths]
    with since_revision(repository.flags.base, repository.root, repository.flags) as trees:
        old, new = trees.old.repository, trees.new.repository
        old_paths, new_paths = (
            [os.path.normpath(f"{side.root}/{each}") for each in relative] for side in (old, new)
        )
        review = Review(trees, new_paths, flags)
        policy = stricter_policy(trees, flags._replace(is_check=True))
        report = check_paths(new, list(map(display, new_paths)), progress, policy, review.finder.layout)
        old_paths = list(filter(os.path.exists, old_paths))
        base = check_paths(old, old_paths, progress, policy).findings if old_paths and report.findings else []
        findings, older = split_by_age(report.findings, trees.files.roots[1], base, trees.files.roots[0])
        compared = review.result(progress)
        # Only a review has both sides of a cluster, to tell what is new to it and what it has lost.
        known = {_subject(each) for each in report.findings if each.severity != "info"}
        more = (each for each in compared.findings if each.resource and _subject(each) not in known)
        findings = merge([*findings, *more])
        found = about_files(compared, Gate(()), trees.files.roots[1])
        findings += (each for each in found if policy.shows("warning", each.code))
    return report._replace(
        findings=findings,
        older=sum(each.severity != "info" for each in by_cause(older)),
        accounts=[(file_totals(compared), account_as_data(compared))],
    )


def _subject(finding: Finding) -> tuple[str, str, str]:
    return finding.code, finding.resource, finding.field
