"""Keep what a repository only shows, such as its examples, from failing the check of the whole."""

import os
from collections.abc import Sequence
from functools import cache

from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.manifests import is_exhibit
from krm.gitops.discovery.survey import Survey
from krm.model.items.findings import Finding
from krm.model.items.severity import adjust_severity


def with_exhibits_as_notes(
    findings: list[Finding], entries: Sequence[EntryPoint], survey: Survey
) -> list[Finding]:
    """Return the findings, as notes where only examples have them and the repository has more than those."""

    @cache
    def is_shown_only(path: str) -> bool:
        return is_exhibit(f"{survey.repository.relative(os.path.realpath(path))}/")

    def are_exhibits(paths: Sequence[str]) -> bool:
        return bool(paths) and all(map(is_shown_only, paths))

    if all(are_exhibits(each.files or (each.path,)) for each in entries):
        return findings
    return [
        as_note(each) if are_exhibits(each.builds or (each.position or ())[:1]) else each for each in findings
    ]


def as_note(finding: Finding) -> Finding:
    return adjust_severity(finding, "judged-elsewhere")._replace(is_suspicion=False)
