"""Keep what a large repository has retired, and left in place, from failing the check of the whole."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property

from krm.base.errors import InputError
from krm.gitops.core.kinds import generates_units
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.manifests import is_exhibit, text_in
from krm.gitops.discovery.roots import CLUSTERS_FOLDER
from krm.gitops.discovery.survey import Survey
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import is_null
from krm.model.items.findings import Finding, Policy
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import ancestors

_NO_ENTRIES = ("apiVersion", "kind", "metadata", "namespace")
_ENTRY_IN_COMMENT = re.compile(r"""(?m)^[ \t]*#[# \t]*- +["']?([\w./-]*\w)/?["']?[ \t\r]*(?:#.*)?$""")
_FEWEST_UNITS_OF_A_ROOT = 3


def with_retired_as_suspicions(
    findings: list[Finding], entries: Sequence[EntryPoint], retired: "Retired", policy: Policy
) -> list[Finding]:
    """Return the findings, as suspicions where only entry points that seem retired have them."""
    by_name = {each.build_name: each for each in reversed(entries)}

    @cache
    def is_retired(build: str) -> bool:
        return retired.has(by_name.get(build) or EntryPoint(build, os.path.realpath(build), "part"))

    def is_in_retired(finding: Finding) -> bool:
        if finding.builds and all(map(is_retired, finding.builds)):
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
        if entry.role in ("cluster", "folder", "chart"):
            return False
        if entry.files:
            is_off = all(self._is_commented_out(entry, [each]) for each in entry.files)
            if is_off or self._is_passed_over(entry):
                return True
        elif self._is_commented_out(entry, ancestors(entry.path)) or self._is_empty(entry):
            return True
        if entry in self._with_units:
            return self._stands_apart(entry)
        own = entry.path, *(f"{entry.path}/{name}" for name in entry.manifests)
        return (
            not _is_applied_by_hand(entry)
            and self._deployed.isdisjoint(own)
            and self._units_have_most_folders
        )

    def has_file(self, path: str) -> bool:
        """Return whether a file of units is commented out, other than in a folder that it deploys."""
        entry = EntryPoint("", path, "units", files=(path,))
        return path not in self._survey.listed and self._is_commented_out(entry, ancestors(path))

    def _stands_apart(self, entry: EntryPoint) -> bool:
        return not (_is_applied_by_hand(entry) or entry in self._roots) and self._roots_have_most_units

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

    def _count_units(self, paths: Iterable[str]) -> int:
        """Count the declarations in some files. One that generates units counts as much as a root needs."""
        found = (each for path in paths for each in self._survey.declarations.get(path, ()))
        return sum(_FEWEST_UNITS_OF_A_ROOT if generates_units(each) else 1 for each in found)

    @cached_property
    def _with_units(self) -> list[EntryPoint]:
        entries = (each for each in self._entries if not each.is_alone)
        return [each for each in entries if self._count_units(self._reach_of([each], through_units=False))]

    @cached_property
    def _roots(self) -> list[EntryPoint]:
        return [
            each
            for each in self._with_units
            if each.role == "cluster" or self._count_units(self._reach_of([each])) >= _FEWEST_UNITS_OF_A_ROOT
        ]

    @cached_property
    def _roots_have_most_units(self) -> bool:
        return self._has_most(self._reach_of(self._roots), self._survey.declarations)

    @cached_property
    def _deployed(self) -> set[str]:
        """The live entry points with units, and all that those may deploy."""
        return self._reach_of(each for each in self._with_units if not self._stands_apart(each))

    @cached_property
    def _units_have_most_folders(self) -> bool:
        survey = self._survey
        declared = ((each, file) for file, found in survey.declarations.items() for each in found)
        if any(generates_units(each) and not survey.targets_of(each, file) for each, file in declared):
            return False  # it may generate units for any folder
        return self._has_most(self._deployed, survey.folders)

    def _has_most(self, reached: set[str], paths: Iterable[str]) -> bool:
        counted = [each for each in paths if not is_exhibit(f"{self._survey.repository.relative(each)}/")]
        return 2 * len(reached.intersection(counted)) > len(counted)

    @cached_property
    def _commented_out(self) -> dict[str, str]:
        return {
            os.path.normpath(os.path.join(folder, entry)): folder
            for folder, file in self._survey.folders.items()
            for entry in _ENTRY_IN_COMMENT.findall(text_in(file))
        }


def _is_applied_by_hand(entry: EntryPoint) -> bool:
    return "bootstrap" in entry.name or entry.name.split("/")[-2:-1] == [CLUSTERS_FOLDER]
