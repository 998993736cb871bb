"""Find what can be built alone, for the files that no rendered unit has read.

    while entries := alone.next_entry_points(files_not_read(coverage), coverage): ...

Kustomizations come first, from the outside in, so that a base is built with as many of its patches as still
build. Then come charts, with their own values, and last the plain manifests, folder by folder.
"""

import os
from collections.abc import Collection, Iterator

from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import EntryPoint, Role
from krm.gitops.discovery.layout import Layout
from krm.gitops.discovery.manifests import chart_around, is_chart_content, is_manifest
from krm.orchestrator.load.paths import ancestors


class BuiltAlone:
    def __init__(self, layout: Layout, tried: Collection[str]) -> None:
        """`tried` has the folders that were built as plain kustomizations already."""
        self._survey = layout.survey
        self._roots = layout.opened_files
        self._left_out = tuple(f"{path}/" for path in layout.survey.left_out)
        self._tried = set(tried)
        self._is_done = False

    def next_entry_points(self, files: Collection[str], coverage: Coverage) -> list[EntryPoint]:
        """Return the next entry points for some real files, or none at the end."""
        files = [each for each in files if each not in coverage.rendered and not self._is_left_out(each)]
        if self._is_done or not files:
            return []
        if folders := self._kustomizations(files, coverage):
            self._tried.update(folders)
            return [self._entry_point(folder, "base") for folder in folders]
        self._is_done = True
        return [*self._charts(files, coverage), *self._manifests(files, coverage)]

    def _is_left_out(self, file: str) -> bool:
        return f"{file}/".startswith(self._left_out)

    def _kustomizations(self, files: Collection[str], coverage: Coverage) -> list[str]:
        survey = self._survey
        places = {*files, *map(self._kustomization_around, files)}
        unbuilt = [
            folder
            for folder in survey.buildable
            if folder not in self._tried
            and survey.folders[folder] not in coverage.rendered
            and not places.isdisjoint(survey.reached_from([folder], through_units=False))
        ]
        included = survey.included_by(unbuilt)
        return [folder for folder in unbuilt if folder not in included]

    def _kustomization_around(self, file: str) -> str | None:
        return next((each for each in ancestors(file) if each in self._survey.folders), None)

    def _charts(self, files: Collection[str], coverage: Coverage) -> Iterator[EntryPoint]:
        repository = self._survey.repository
        # Without helm, building a chart alone adds nothing to what the unit that names it has reported.
        wanted = (each for each in files if is_chart_content(each, repository.root))
        wanted = (each for each in wanted if each not in coverage.left_out)
        for chart in sorted(filter(None, {chart_around(each, repository.root) for each in wanted})):
            if repository.options.build.enable_helm or f"{chart}/" not in coverage.inputs:
                yield self._entry_point(chart, "chart")

    def _manifests(self, files: Collection[str], coverage: Coverage) -> Iterator[EntryPoint]:
        survey = self._survey
        by_folder: dict[str, list[str]] = {}
        for file in sorted(each for each in files if each in survey.files):
            folder, name = os.path.split(file)
            # What a kustomization or a unit leaves out of its own folder is not applied, or is a patch.
            is_passed_over = folder in survey.folders or folder in coverage.folders or file in survey.named
            is_passed_over |= file in coverage.left_out
            is_wanted = file in survey.listed or file in self._roots or not is_passed_over
            if is_wanted and not is_chart_content(file, survey.repository.root) and is_manifest(file):
                by_folder.setdefault(folder, []).append(name)
        for folder, names in by_folder.items():
            yield self._entry_point(folder, "manifests")._replace(manifests=tuple(names))

    def _entry_point(self, folder: str, role: Role) -> EntryPoint:
        return EntryPoint(self._survey.repository.relative(folder), folder, role)
