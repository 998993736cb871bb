"""`krm check --base`: a review that leaves nothing out, reported as a check."""

import os
from collections.abc import Sequence

from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.model.items.findings import Policy
from krm.review.check.report import Report
from krm.review.diff.reporting.formats import account_as_data
from krm.review.diff.reporting.wording import file_totals
from krm.review.diff.trees import since_revision
from krm.review.verdict.formats import about_files
from krm.review.verdict.gate import Gate
from krm.review.verdict.reviewing import Review


def check_since_base(
    repository: Repository, paths: Sequence[str], progress: Progress, flags: Policy
) -> Report:
    relative = [repository.relative(os.path.realpath(path)) for path in paths]
    with since_revision(repository.flags.base, repository.root, repository.flags) as trees:
        reals = [os.path.normpath(f"{trees.new.repository.root}/{each}") for each in relative]
        review = Review(trees, reals, flags, is_check=True)
        report = review.result(progress)
        about = about_files(report, Gate(()), trees.files.roots[1])
        findings = [*report.findings, *(each for each in about if review.policy.shows("warning", each.code))]
    accounts = [(file_totals(report), account_as_data(report))]
    return Report(findings, review.counts, older=report.older, accounts=accounts)
