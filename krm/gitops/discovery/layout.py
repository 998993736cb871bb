"""Find where rendering starts, for every command.

    layout, coverage = Layout.at(repository, path), Coverage()
    while starts := layout.next_starts(coverage):
        for start in starts:
            coverage |= Coverage.of(open_walk(repository, start).run())

Clusters come first. Then, from the outside in, comes whatever declares units and was not reached, since a
unit may need its parent's patches. Last come the kustomizations that nothing uses.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from krm.base.errors import InputError
from krm.gitops.argocd.outline import are_for_several_clusters
from krm.gitops.core.references.keys import FLUX_SYSTEM, Key
from krm.gitops.core.repository import Repository
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.clusters import find_clusters
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import declared_paths, is_application, is_flux_declaration
from krm.gitops.discovery.entry_points import EntryPoint, open_walk
from krm.gitops.discovery.survey import Survey
from krm.gitops.flux.artifacts.ignore import IgnoreRules
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import is_inside
from krm.orchestrator.run.pipeline import Observer

# Loose Flux Kustomizations that lead to this many files with further ones are taken for a cluster.
_CHILDREN_OF_A_CLUSTER = 2


class Layout:
    def __init__(self, repository: Repository, paths: Sequence[str], only: EntryPoint | None = None) -> None:
        self.repository = repository
        self.undeployed: dict[str, list[Resource]] = {}
        """The outermost files and kustomizations with Flux units that no cluster reaches, and those units."""
        self._paths = paths
        self._only = only
        self._opened: dict[str, EntryPoint] = {}
        self._ignores: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def at(cls, repository: Repository, path: str) -> Self:
        """Return the layout of one path. A file, a cluster or a kustomization is its only entry point."""
        real, options = os.path.realpath(path), repository.options
        named = EntryPoint(repository.relative(real), real, "cluster", is_named=True)
        if not os.path.exists(path):
            is_url = path != "-" and (":" in path or "@" in path or path.startswith("github.com/"))
            named = named._replace(name=path, path=path) if is_url else named
            return cls(repository, [path], named._replace(role="kustomization"))
        if not os.path.isdir(path):
            return cls(repository, [path], named._replace(role="units", files=(path,)))
        layout = cls(repository, [path])
        itself = os.path.dirname(real) if os.path.basename(real) == FLUX_SYSTEM else real
        if cluster := next((each for each in layout.clusters if each.path == real), None):
            layout._only = cluster._replace(is_named=True)
        elif options.name and len(layout.clusters) == 1:
            layout._only = layout.clusters[0]._replace(is_named=True)
        elif layout.clusters and not options.name:
            pass
        elif options.name or os.path.isfile(f"{itself}/{FLUX_SYSTEM}/gotk-sync.yaml"):
            layout._only = named
        elif kustomization_names(real):
            layout._only = named if options.recursive else named._replace(role="kustomization")
        elif real != repository.root and (files := layout._flux_files_in(real)):
            is_an_app = layout._build_only_subfolders(files, real)
            layout._only = named._replace(role="units", files=tuple(files)) if is_an_app else named
        return layout

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.repository, self._paths)

    @cached_property
    def clusters(self) -> list[EntryPoint]:
        """The Flux clusters in or below the paths."""
        clusters = find_clusters(self.survey)
        reached = self.survey.reached_from(path for each in clusters for path in each.files or [each.path])
        for entry in self._outermost_holders(reached):
            own = self.survey.reached_from(entry.files or [entry.path], through_units=False)
            further = self.survey.reached_from(own) - own - reached
            if len([file for file in further if self._flux_units([file])]) >= _CHILDREN_OF_A_CLUSTER:
                reason = "nothing deploys it, and it deploys other Flux Kustomizations"
                clusters.append(entry._replace(role="cluster", reason=reason))
        return clusters

    def clusters_around(self) -> list[EntryPoint]:
        """Return the clusters outside the paths that deploy Flux units within them."""
        tops, root = self.survey.tops, self.repository.root
        files = [file for file in self.survey.declarations if self._flux_units([file])]
        if not files or root in tops or self.clusters:
            return []
        whole = Layout(self.repository, [root])
        return [
            entry._replace(focus=tuple(tops))
            for entry in whole.clusters
            if not whole.survey.reached_from(entry.files or [entry.path]).isdisjoint(files)
        ]

    def next_entry_points(self, coverage: Coverage) -> list[EntryPoint]:
        """Return the next entry points, given what the earlier ones reached, or none at the end."""
        if self._only:
            entries = [] if self._opened else [self._only]
        elif not self._opened and self.clusters:
            entries = self.clusters
        else:
            entries = self._next_holders(coverage) or self._unused_kustomizations(coverage)
        self._opened |= {entry.path: entry for entry in entries}
        return entries

    @property
    def opened_files(self) -> set[str]:
        return {file for entry in self._opened.values() for file in entry.files}

    def reached(self, coverage: Coverage) -> set[str]:
        """Return the files and folders that were rendered, or would have been, or are undeployed."""
        survey = self.survey
        built = [folder for folder, file in survey.folders.items() if file in coverage.inputs]
        opened = [path for entry in self._opened.values() for path in entry.files or [entry.path]]
        # What a failed build would have read, only the files can tell.
        assumed = survey.reached_from([*coverage.unfinished, *self.undeployed, *self._moved_apps()])
        return {*coverage.inputs, *built, *opened, *assumed}

    def _moved_apps(self) -> Iterator[str]:
        """Yield the folders beside undeployed units that these named before both were moved to an archive."""
        for holder, units in self.undeployed.items():
            for path in (path for unit in units for path in declared_paths(unit)):
                yield os.path.join(os.path.dirname(holder), os.path.basename(path)).rstrip("/")

    def _next_holders(self, coverage: Coverage) -> list[EntryPoint]:
        if coverage.ignores != self._ignores:
            self._ignores = coverage.ignores
            self.survey.leave_out_ignored([IgnoreRules(*each) for each in coverage.ignores])
        while entries := self._outermost_holders(self.reached(coverage)):
            wanted = []
            for entry in entries:
                contents = self.survey.reached_from(entry.files or [entry.path], through_units=False)
                if not self._is_in_a_source(entry.path) or not self._flux_units(sorted(contents)):
                    wanted.append(entry)
                    continue
                for path in entry.files or [entry.path]:
                    self.undeployed[path] = self._flux_units([path] if entry.files else sorted(contents))
            if wanted:
                return wanted
        return []

    def _outermost_holders(self, reached: set[str]) -> list[EntryPoint]:
        """Return the files and kustomizations with declarations that no other one leads to."""
        survey = self.survey
        files = {file for file in survey.declarations if file not in reached and self._units([file])}
        if not files:
            return []
        holders = {file for file in files if file not in survey.listed and file not in survey.named}
        holders -= set(survey.folders.values())
        for folder in self._top_kustomizations(reached):
            if not files.isdisjoint(survey.reached_from([folder], through_units=False)):
                holders.add(folder)
        reach = {holder: survey.reached_from([holder]) for holder in holders}
        claimed = {
            other for holder in holders for other in reach[holder] & holders if holder not in reach[other]
        }
        return list(self._entry_points_for(sorted(holders - claimed)))

    def _entry_points_for(self, holders: Sequence[str]) -> Iterator[EntryPoint]:
        """Yield an entry point for each kustomization, and one for a folder's files unless names clash."""
        relative = self.repository.relative
        by_folder: dict[tuple[str, bool], list[str]] = {}
        for holder in holders:
            if holder in self.survey.folders:
                yield EntryPoint(relative(holder), holder, "kustomization")
            else:
                by_folder.setdefault((os.path.dirname(holder), bool(self._flux_units([holder]))), []).append(
                    holder
                )
        for (folder, is_flux), files in by_folder.items():
            keys = [Key.of(each) for each in self._flux_units(files)]
            # An entry point is known by its path, so a folder serves only once.
            is_taken = folder in self.survey.folders or folder in self._opened
            is_taken |= not is_flux and (folder, True) in by_folder
            clash = len(keys) > len(set(keys)) if is_flux else are_for_several_clusters(self.survey, files)
            if not (clash or is_taken):
                yield EntryPoint(relative(folder), folder, "units", files=tuple(files))
            else:
                yield from (EntryPoint(relative(file), file, "units", files=(file,)) for file in files)

    def _unused_kustomizations(self, coverage: Coverage) -> list[EntryPoint]:
        folders = self._top_kustomizations(self.reached(coverage))
        relative = self.repository.relative
        return [
            EntryPoint(
                relative(folder), folder, "kustomization", is_deployed=not self._is_in_a_source(folder)
            )
            for folder in folders
        ]

    def _is_in_a_source(self, path: str) -> bool:
        """Return whether a cluster could deploy the path, so that it means something if none does."""
        roots = [root for root, _ in self._ignores] or [self.repository.root]
        return bool(self.clusters) and any(is_inside(path, root) for root in roots)

    def _top_kustomizations(self, reached: set[str]) -> list[str]:
        folders = [folder for folder in self.survey.buildable if folder not in reached]
        included = self.survey.included_by([*folders, *self.survey.components - reached])
        tops = [folder for folder in folders if folder not in included]
        # Those that include each other have no top, and must still be built to show the cycle.
        below = self.survey.included_by(tops)
        return tops or [folder for folder in folders if folder not in below][:1]

    def _flux_files_in(self, folder: str) -> list[str]:
        files = (file for file in self.survey.declarations if os.path.dirname(file) == folder)
        return [file for file in files if self._flux_units([file])]

    def _build_only_subfolders(self, files: Sequence[str], folder: str) -> bool:
        """Return whether they are like an app's `ks.yaml`. As a cluster, the folder would apply all twice."""
        units = [(unit, file) for file in files for unit in self._flux_units([file])]
        targets = [target for each in units for target in self.survey.targets_of(*each)]
        return bool(targets) and all(target.startswith(f"{folder}/") for target in targets)

    def _flux_units(self, files: Sequence[str]) -> list[Resource]:
        return list(filter(is_flux_declaration, self._units(files)))

    def _units(self, files: Sequence[str]) -> list[Resource]:
        found = (each for file in files for each in self.survey.declarations.get(file, ()))
        return [each for each in found if is_flux_declaration(each) or is_application(each)]


def render_all(
    repository: Repository, path: str, observer: Observer | None = None
) -> list[tuple[EntryPoint, RenderedCluster]]:
    """Return all that a path leads to, rendered in this process. A part of a cluster has it in `focus`."""
    layout, coverage, rendered = Layout.at(repository, path), Coverage(), []
    is_plain_folder = os.path.isdir(path) and not kustomization_names(path)
    entries = layout.clusters_around() if is_plain_folder and not repository.options.name else []
    if entries:  # its units need their parents' patches, so only the rest of the folder starts here
        layout = Layout(repository, [path])
    while entries := entries or layout.next_entry_points(coverage):
        for entry in entries:
            rendered.append((entry, open_walk(repository, entry, observer).run()))
            coverage |= Coverage.of(rendered[-1][1])
        entries = []
    if not rendered:
        help = "name a kustomization, a cluster, or a file with Flux Kustomizations or Argo CD Applications"
        raise InputError("kustomization-missing", f"there is nothing to render in {path}", help=help)
    return rendered
