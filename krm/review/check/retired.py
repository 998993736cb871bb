"""Keep what a large repository has retired, and left in place, from failing the check of the whole."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property

from krm.base.errors import InputError
from krm.gitops.core.kinds import generates_units
from krm.gitops.discovery.declarations import recognizers
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.manifests import is_exhibit
from krm.gitops.discovery.roots import CLUSTERS_FOLDER
from krm.gitops.discovery.survey import Survey
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import is_null
from krm.model.items.findings import Finding, Policy
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import ancestors
from krm.review.commented_out import entries_in

_NO_ENTRIES = ("apiVersion", "kind", "metadata", "namespace")


def with_retired_as_suspicions(
    findings: list[Finding], entries: Sequence[EntryPoint], retired: "Retired", policy: Policy
) -> list[Finding]:
    """Return the findings, as suspicions where only entry points that seem retired have them."""
    by_name = {each.build_name: each for each in reversed(entries)}

    @cache
    def is_retired(build: str, has_near_miss: bool) -> bool:
        entry = by_name.get(build) or EntryPoint(build, os.path.realpath(build), "part")
        return retired.has(entry) or (not has_near_miss and retired.is_left_over(entry))

    def is_in_retired(finding: Finding) -> bool:
        if finding.builds and all(is_retired(each, bool(finding.suggestion)) for each in finding.builds):
            return True
        file = os.path.realpath(finding.position.file) if finding.position else ""
        entries = map(by_name.get, finding.builds)
        return all(each and file in each.files for each in entries) and retired.has_file(file)

    return [
        each.as_suspicion()
        if each.severity != "info" and policy.doubts(each.code) and is_in_retired(each)
        else each
        for each in findings
    ]


class Retired:
    """Tells whether an entry point, which nothing includes or deploys, seems to be switched off."""

    def __init__(self, entries: Sequence[EntryPoint], survey: Survey) -> None:
        self._entries, self._survey = entries, survey

    def has(self, entry: EntryPoint) -> bool:
        """Return whether an entry point is commented out, empty, or left out among listed units."""
        if entry.is_chart or entry.role in ("cluster", "folder"):
            return False
        if entry.files:
            return all(self._is_commented_out(entry, [each]) for each in entry.files) or self._is_passed_over(
                entry
            )
        return self._is_commented_out(entry, ancestors(entry.path)) or self._is_empty(entry)

    def is_left_over(self, entry: EntryPoint) -> bool:
        """Return whether no unit leads to an entry point, in a repository where units lead to most."""
        if entry.role not in ("kustomization", "part", "base", "manifests") or _is_applied_by_hand(entry):
            return False
        own = entry.path, *(f"{entry.path}/{name}" for name in entry.manifests)
        return self._deployed.isdisjoint(own) and self._units_have_most_folders

    def has_file(self, path: str) -> bool:
        """Return whether a file of units is commented out, other than in a folder that it deploys."""
        entry = EntryPoint("", path, "units", files=(path,))
        return path not in self._survey.listed and self._is_commented_out(entry, ancestors(path))

    def _is_commented_out(self, entry: EntryPoint, paths: Iterable[str]) -> bool:
        """Return whether a path is commented out, other than in a folder that the entry point deploys."""
        folders = {self._commented_out[each] for each in paths if each in self._commented_out}
        return bool(folders) and folders.isdisjoint(self._reach_of([entry]))

    def _is_passed_over(self, entry: EntryPoint) -> bool:
        """Return whether another root deploys the folder, whose kustomization lists other declarations."""
        survey, folder = self._survey, os.path.dirname(entry.path)
        if folder not in survey.folders or entry.files != (entry.path,):
            return False
        others = (each for each in self._entries if each.files and each.files != entry.files)
        listed = survey.reached_from([folder], through_units=False) & survey.declarations.keys()
        has_siblings = any(os.path.dirname(each) == folder for each in listed)
        return has_siblings and folder in self._reach_of(others) - self._reach_of([entry])

    def _is_empty(self, entry: EntryPoint) -> bool:
        if entry.path in self._survey.folders and not (entry.is_alone and entry.path in self._deployed):
            with suppress(InputError):
                documents = read_documents(read_file(self._survey.folders[entry.path]))
                return all(
                    type(body) is dict and all(key in _NO_ENTRIES or is_null(body[key]) for key in body)
                    for body, _ in documents
                )
        return False

    def _reach_of(self, entries: Iterable[EntryPoint], *, through_units: bool = True) -> set[str]:
        paths = (path for each in entries for path in each.files or [each.path])
        return self._survey.reached_from(paths, through_units=through_units)

    @cached_property
    def _deployed(self) -> set[str]:
        """The entry points with units, and all that those may deploy."""
        files = self._survey.declarations.keys() | self._survey.unreadable.keys()
        entries = (each for each in self._entries if not each.is_alone)
        with_units = (each for each in entries if files & self._reach_of([each], through_units=False))
        return self._reach_of(with_units) | self._survey.unreadable.keys()

    @cached_property
    def _units_have_most_folders(self) -> bool:
        survey = self._survey
        declared = ((each, file) for file, found in survey.declarations.items() for each in found)
        if any(generates_units(each) and not survey.targets_of(each, file) for each, file in declared):
            return False  # it may generate units for any folder
        if any(tool.declares_by_chart(path) for tool in recognizers() for path in self._deployed):
            return False
        counted = [each for each in survey.folders if not is_exhibit(f"{survey.repository.relative(each)}/")]
        return 2 * len(self._deployed.intersection(counted)) > len(counted)

    @cached_property
    def _commented_out(self) -> dict[str, str]:
        folders = self._survey.folders.items()
        return {entry: folder for folder, file in folders for entry in entries_in(file, folder)}


def _is_applied_by_hand(entry: EntryPoint) -> bool:
    return "bootstrap" in entry.name or CLUSTERS_FOLDER in entry.name.split("/")[:-1]
