"""Keep what a repository only shows or has retired from failing the check of the whole."""

import os
import re
from collections.abc import Sequence
from functools import cache

from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.manifests import is_exhibit, text_in
from krm.gitops.discovery.survey import Survey
from krm.model.items.findings import Finding, Policy
from krm.model.items.severity import adjust_severity
from krm.orchestrator.load.paths import display

_ANY_ENTRY = re.compile(r"(?m)^(?!\s*#|(?:apiVersion|kind|namespace):|---).*(?:- |: +[^\s#])")


def with_exhibits_as_notes(
    findings: list[Finding], entries: Sequence[EntryPoint], survey: Survey
) -> list[Finding]:
    """Return the findings, as notes where only examples have them and the repository has more than those."""

    @cache
    def are_exhibits(paths: tuple[str, ...]) -> bool:
        names = (f"{survey.repository.relative(os.path.realpath(path))}/" for path in paths)
        return bool(paths) and all(map(is_exhibit, names))

    if all(are_exhibits(each.files or (each.path,)) for each in entries):
        return findings
    return [
        as_note(each) if are_exhibits(each.builds or (each.position or ())[:1]) else each for each in findings
    ]


def with_retired_as_suspicions(
    findings: list[Finding], entries: Sequence[EntryPoint], survey: Survey, policy: Policy
) -> list[Finding]:
    """Return the findings, as suspicions where only entry points that seem switched off have them."""
    failing = {build for each in findings if each.severity != "info" for build in each.builds}
    named = ((display(each.path), each) for each in entries if each.role in ("units", "kustomization"))
    retired = {name for name, entry in named if name in failing and _is_switched_off(entry, survey)}
    return [
        each.as_suspicion()
        if each.builds and retired.issuperset(each.builds) and policy.doubts(each.code)
        else each
        for each in findings
    ]


def as_note(finding: Finding) -> Finding:
    return adjust_severity(finding, "judged-elsewhere")._replace(is_suspicion=False)


def _is_switched_off(entry: EntryPoint, survey: Survey) -> bool:
    """Return whether a kustomization has no entries left, or a unit is left out of a list of its like."""
    if entry.role == "kustomization":
        return entry.path in survey.folders and not _ANY_ENTRY.search(text_in(survey.folders[entry.path]))
    if (folder := os.path.dirname(entry.path)) not in survey.folders or entry.files != (entry.path,):
        return False
    siblings = {
        each
        for each in survey.reached_from([folder], through_units=False) & survey.declarations.keys()
        if os.path.dirname(each) == folder
    }
    return bool(siblings) and siblings.isdisjoint(survey.reached_from(entry.files))  # or it is their root
