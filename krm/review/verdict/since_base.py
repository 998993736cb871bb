"""`krm check --base`: check both sides, keep the new findings, and account for the changed files."""

import os
from collections.abc import Sequence

from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.model.items.findings import Policy, by_cause, merge
from krm.orchestrator.load.paths import display
from krm.review.baseline import split_by_age
from krm.review.check.one_repository import check_paths
from krm.review.check.report import Report
from krm.review.diff.comparing import Comparison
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
        comparison = Comparison(trees, paths=new_paths)
        policy = stricter_policy(trees, flags._replace(is_check=True))
        report = check_paths(new, list(map(display, new_paths)), progress, policy, comparison.finder.layout)
        old_paths = list(filter(os.path.exists, old_paths))
        base = check_paths(old, old_paths, progress, policy).findings if old_paths and report.findings else []
        findings, older = split_by_age(report.findings, trees.files.roots[1], base, trees.files.roots[0])
        if new.options.check_images:  # only a review knows which images are new to each cluster
            findings = merge([*findings, *Review(trees, new_paths, flags).result(progress).findings])
        comparison.run(progress)
        compared = comparison.report()
        found = about_files(compared, Gate(()), trees.files.roots[1])
        findings += (each for each in found if policy.shows("warning", each.code))
    return report._replace(
        findings=findings,
        older=sum(each.severity != "info" for each in by_cause(older)),
        accounts=[(file_totals(compared), account_as_data(compared))],
    )
