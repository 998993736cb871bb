"""`krm check --base`: leave out the findings that a revision had already."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from krm.base.errors import InputError
from krm.gitops.core.files.revision import checked_out
from krm.gitops.core.repository import Repository
from krm.gitops.core.workers import Progress
from krm.orchestrator.load.paths import display
from krm.review.check.findings import Finding
from krm.review.check.one_repository import check_repository
from krm.review.check.report import Report


def new_since(report: Report, repository: Repository, paths: Sequence[str], progress: Progress) -> Report:
    """Return the report with only what is new. A finding stays the same one when its line moves."""
    revision = repository.options.base
    with checked_out(revision, repository.root) as checkout:
        old_paths = [path for path in map(checkout.in_copy, paths) if os.path.exists(path)]
        if not old_paths or not report.findings:
            return report._replace(base=revision)
        try:
            with repository.at_revision(checkout) as old:
                old_findings = check_repository(old, old_paths, progress).findings
        except InputError:  # its .krm.yaml was broken, so nothing is known of it
            old_findings = []
        known = Counter(_identities(old_findings, checkout.copy))
    new, older = [], 0
    for finding, identity in zip(
        report.findings, _identities(report.findings, checkout.repository), strict=True
    ):
        known[identity] -= 1
        if known[identity] < 0:
            new.append(finding)
        else:
            older += finding.severity != "info"
    return report._replace(findings=new, base=revision, older=older)


def _identities(findings: Iterable[Finding], root: str) -> Iterator[tuple[str, ...]]:
    for finding in findings:
        file = os.path.relpath(finding.position.file, root) if finding.position else ""
        # Paths differ between the two trees, and lines, counts and name hashes with any edit.
        message = re.sub(r"[^\s\"]*/[^\s\"]*", lambda match: os.path.basename(match[0]), finding.message)
        message = message.replace(os.path.basename(display(root)), ".")
        message = re.sub(
            r":\d+(:\d+)?| and \d+ more| \(so do \d+ more\)|-[2456789bcdfghkmt]{10}\b", "", message
        )
        yield finding.severity, finding.code, "" if finding.has_one_cause else file, message
