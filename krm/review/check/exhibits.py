"""Keep what a repository only shows or has retired from failing the check of the whole."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property

from krm.base.errors import InputError
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.manifests import is_exhibit, text_in
from krm.gitops.discovery.roots import CLUSTERS_FOLDER
from krm.gitops.discovery.survey import Survey
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import is_null
from krm.model.items.findings import Finding, Policy
from krm.model.items.severity import adjust_severity
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import ancestors

_NO_ENTRIES = ("apiVersion", "kind", "metadata", "namespace")
_ENTRY_IN_COMMENT = re.compile(r"""(?m)^\s*#[#\s]*-\s+["']?([\w./-]*\w)/?["']?\s*(?:#.*)?$""")
# Where controllers in sight deploy this much of a repository's kustomizations, the others are leftovers.
_DEPLOYED_SHARE = 2 / 3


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


def with_retired_as_suspicions(
    findings: list[Finding], entries: Sequence[EntryPoint], is_retired: "Retired", policy: Policy
) -> list[Finding]:
    """Return the findings, as suspicions where only entry points that seem retired have them."""
    failing = {build for each in findings if each.severity != "info" for build in each.builds}
    retired = {each.build_name for each in entries if each.build_name in failing and is_retired(each)}
    return [
        each.as_suspicion()
        if each.builds and retired.issuperset(each.builds) and policy.doubts(each.code)
        else each
        for each in findings
    ]


def as_note(finding: Finding) -> Finding:
    return adjust_severity(finding, "judged-elsewhere")._replace(is_suspicion=False)


class Retired:
    """Tells whether an entry point, which nothing includes or deploys, seems to be switched off."""

    def __init__(self, entries: Sequence[EntryPoint], survey: Survey) -> None:
        self._entries, self._survey = entries, survey

    def __call__(self, entry: EntryPoint) -> bool:
        folders = self._survey.folders
        if entry.role == "units":
            return all(self._is_commented_out(entry, [each]) for each in entry.files) or self._is_passed_over(
                entry
            )
        if entry.role not in ("kustomization", "base") or entry.path not in folders:
            return False
        if self._is_commented_out(entry, ancestors(entry.path)):
            return True
        if entry.role == "base":
            return False
        if _is_empty(folders[entry.path]):
            return True
        is_by_hand = "bootstrap" in entry.name or entry.name.split("/")[-2:-1] == [CLUSTERS_FOLDER]
        return not (is_by_hand or entry.path in self._reached) and self._are_most_deployed

    def _is_commented_out(self, entry: EntryPoint, paths: Iterable[str]) -> bool:
        """Return whether a path is commented out, other than in a folder that the entry point deploys."""
        folders = {self._commented_out[each] for each in paths if each in self._commented_out}
        return bool(folders) and folders.isdisjoint(self._survey.reached_from(entry.files or [entry.path]))

    def _is_passed_over(self, entry: EntryPoint) -> bool:
        """Return whether another root deploys the folder, whose kustomization lists other declarations."""
        survey, folder = self._survey, os.path.dirname(entry.path)
        if folder not in survey.folders or entry.files != (entry.path,):
            return False
        others = (path for each in self._entries if each.files != entry.files for path in each.files)
        listed = survey.reached_from([folder], through_units=False) & survey.declarations.keys()
        has_siblings = any(os.path.dirname(each) == folder for each in listed)
        return has_siblings and folder in survey.reached_from(others) - survey.reached_from(entry.files)

    def _declares_units(self, entry: EntryPoint) -> bool:
        own = entry.files or self._survey.reached_from([entry.path], through_units=False)
        return not self._survey.declarations.keys().isdisjoint(own)

    @cached_property
    def _are_most_deployed(self) -> bool:
        survey = self._survey
        sets = ((each, file) for file, found in survey.declarations.items() for each in found)
        if any(each.kind.endswith("Set") and not survey.targets_of(each, file) for each, file in sets):
            return False  # it may generate units for any folder
        return len(self._reached & survey.folders.keys()) >= _DEPLOYED_SHARE * len(survey.folders)

    @cached_property
    def _reached(self) -> set[str]:
        """The entry points with units, and all that those may deploy."""
        roots = (each for each in self._entries if not each.is_alone and self._declares_units(each))
        return self._survey.reached_from(path for each in roots for path in each.files or [each.path])

    @cached_property
    def _commented_out(self) -> dict[str, str]:
        return {
            os.path.normpath(os.path.join(folder, entry)): folder
            for folder, file in self._survey.folders.items()
            for entry in _ENTRY_IN_COMMENT.findall(text_in(file))
        }


def _is_empty(file: str) -> bool:
    with suppress(InputError):
        bodies = (body for body, _ in read_documents(read_file(file)))
        return all(
            type(body) is dict and all(key in _NO_ENTRIES or is_null(body[key]) for key in body)
            for body in bodies
        )
    return False
