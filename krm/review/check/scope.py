"""The part of a repository that `krm check PATH` reports on.

The whole repository is laid out as without a path, so each file is built as whatever deploys it would. Only
the work that cannot concern the paths is skipped.
"""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property

from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.survey import Survey
from krm.model.items.findings import Finding
from krm.orchestrator.load.paths import is_inside


class Scope:
    def __init__(
        self, repository: Repository, paths: Sequence[str], whole_layout: Layout | None = None
    ) -> None:
        """`whole_layout` is that of the root, if the repository has been surveyed already."""
        self.is_whole = repository.root in map(os.path.realpath, paths)
        if whole_layout and self.is_whole and len(paths) == 1:
            self.layout = whole_layout.anew()
        else:
            self.layout = Layout(repository, paths if self.is_whole else [repository.root, *paths])
        self._paths = paths

    @cached_property
    def survey(self) -> Survey:
        """The survey of the paths alone."""
        return self.layout.survey if self.is_whole else Survey(self.layout.repository, self._paths)

    @cached_property
    def unit_files(self) -> set[str]:
        """The files of the repository that declare units, or else its kustomizations."""
        return set(self.layout.survey.declarations or self.layout.survey.folders.values())

    @cached_property
    def _owners(self) -> list[str]:
        tops = self.survey.tops
        return [*tops, *(folder for folder, file in self.layout.survey.folders.items() if file in tops)]

    @cached_property
    def _included(self) -> set[str]:
        whole = self.layout.survey
        included = whole.reached_from(self._owners, through_units=False)
        return included | {whole.folders[each] for each in included if each in whole.folders}

    def holds(self, path: str) -> bool:
        return self.is_whole or any(is_inside(path, top) for top in self._owners)

    def has(self, finding: Finding, *, or_includes: bool = False) -> bool:
        """Return whether the finding lies in the paths or, with `or_includes`, in a base of theirs."""
        if self.is_whole or not finding.position:
            return self.is_whole
        file = os.path.realpath(finding.position.file)
        return any(is_inside(file, top) for top in self.survey.tops) or (
            or_includes and file in self._included
        )

    def needs(self, entry: EntryPoint) -> bool:
        """Return whether rendering from the entry point may read the paths."""
        survey, repository = self.layout.survey, self.layout.repository
        if self.holds(entry.path):
            return True
        reached = survey.reached_from(entry.files or [entry.path])
        if any(self.holds(each) for each in reached) or self._lie_in(reached & survey.folders.keys()):
            return True
        if entry.role in ("kustomization", "part") and reached.isdisjoint(survey.declarations):
            return not repository.options.build.root_only or bool(repository.config.builds)
        # A variable or a generator may lead a unit anywhere, but hardly into another cluster.
        return not {each.path for each in self.layout.clusters}.issuperset(self.survey.tops)

    def own_units(self, entry: EntryPoint, units: Sequence[Unit]) -> set[Unit]:
        """Return the units that the paths hold or declare, and their children."""
        if self.holds(entry.path):
            return set(units)
        own: set[Unit] = set()
        for unit in units:
            source = unit.declaration.at.source
            paths = [*unit.folders, *([os.path.realpath(source.name)] if source else [])]
            if unit.parent in own or any(map(self.holds, paths)):
                own.add(unit)
        return own

    def is_read_by(self, unit: Unit) -> bool:
        inputs = unit.possible_inputs()
        return any(map(self.holds, inputs)) or self._lie_in(each[:-1] for each in inputs if each[-1:] == "/")

    def _lie_in(self, folders: Iterable[str]) -> bool:
        return any(is_inside(top, folder) for folder in folders for top in self.survey.tops)
