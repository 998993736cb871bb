"""Find the entry points of a repository, for every command.

    layout, coverage = Layout.at(repository, path), Coverage()
    while entries := layout.next_entry_points(coverage):
        for entry in entries:
            coverage |= Coverage.of(open_walk(repository, entry).run())

Clusters come first. Then, from the outside in, comes whatever declares units and was not reached, since a
unit may need its parent's patches. Last come the folders that nothing uses.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

from krm.gitops.core.repository import Repository
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.declarations import declared_paths
from krm.gitops.discovery.deployers import (
    ClusterSource,
    EntryPoint,
    deployer_named,
    deployers,
    nothing_to_render,
)
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.holders import cluster_bound_units, outermost_holders
from krm.gitops.discovery.manifests import is_set_aside
from krm.gitops.discovery.root_charts import root_charts
from krm.gitops.discovery.roots import CLUSTERS_FOLDER
from krm.gitops.discovery.survey import Survey
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import ancestors, is_inside
from krm.orchestrator.run.pipeline import Observer


class Layout:
    def __init__(self, repository: Repository, paths: Sequence[str], only: EntryPoint | None = None) -> None:
        self.repository = repository
        self.undeployed: dict[str, list[Resource]] = {}
        """The outermost files and kustomizations with units that no cluster reaches, and those units."""
        self._paths = paths
        self._only = only
        self._opened: dict[str, EntryPoint] = {}
        self.sources: frozenset[ClusterSource] = frozenset()
        self.has_root_charts = True
        """False where the output may be applied, since a root chart's values are a guess."""

    @classmethod
    def at(cls, repository: Repository, path: str) -> Self:
        """Return the layout of one path. A file, a cluster or a kustomization is its only entry point."""
        real, options = os.path.realpath(path), repository.options
        named = EntryPoint(repository.relative(real), real, "kustomization", is_named=True)
        if not os.path.exists(path):
            is_url = path != "-" and (":" in path or "@" in path or path.startswith("github.com/"))
            return cls(repository, [path], named._replace(name=path, path=path) if is_url else named)
        if not os.path.isdir(path):
            return cls(repository, [path], named._replace(role="units", files=(path,)))
        layout = cls(repository, [path])
        clusters = layout.clusters
        only = next((each for each in clusters if each.path == real), None)
        if not only and options.name and len(clusters) == 1:
            only = clusters[0]
        elif not only and (options.name or not clusters):
            only = next(
                filter(None, (each.entry_point_at(layout.survey, real) for each in deployers())), None
            )
        layout._only = only and only._replace(is_named=True)
        return layout

    def anew(self, survey: Survey | None = None) -> "Layout":
        """Return a layout with every entry point in the paths still to come. It shares the survey."""
        survey = survey or self.survey
        layout = Layout(survey.repository, self._paths)
        layout.survey, layout.clusters, layout.sources = survey, self.clusters, self.sources
        return layout

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.repository, self._paths)

    @cached_property
    def clusters(self) -> list[EntryPoint]:
        """The clusters in or below the paths."""
        return [cluster for each in deployers() for cluster in each.find_clusters(self.survey)]

    def clusters_around(self) -> list[EntryPoint]:
        """Return the clusters outside the paths that deploy the units within them."""
        tops, root = self.survey.tops, self.repository.root
        files = [file for file in self.survey.declarations if cluster_bound_units(self.survey, [file])]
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
            entries = self._next_holders(coverage) or self._unreached_folders(coverage)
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
        assumed = survey.reached_from([*coverage.unfinished, *self.undeployed, *self._archived_apps()])
        return {*coverage.inputs, *built, *opened, *assumed}

    def _archived_apps(self) -> Iterator[str]:
        """Yield the folder beside each undeployed unit that is named like its path, as in an archived app."""
        for holder, units in self.undeployed.items():
            for path in (path for unit in units for path in declared_paths(unit)):
                yield os.path.join(os.path.dirname(holder), os.path.basename(path)).rstrip("/")

    def _next_holders(self, coverage: Coverage) -> list[EntryPoint]:
        survey = self.survey
        if coverage.sources != self.sources:
            self.sources = coverage.sources
            survey.leave_out_ignored(
                [(deployer_named(name), root, ignore) for name, root, ignore in self.sources]
            )
        while entries := outermost_holders(survey, self.reached(coverage), self._opened):
            wanted = []
            for entry in entries:
                contents = sorted(survey.reached_from(entry.files or [entry.path], through_units=False))
                leads_on = not survey.reached_from(contents).issubset(contents)
                is_bound = self.is_in_a_source(entry.path) and cluster_bound_units(survey, contents)
                if not is_bound or (leads_on and self._may_be_a_cluster(entry.path, coverage)):
                    wanted.append(entry)
                    continue
                for path in entry.files or [entry.path]:
                    self.undeployed[path] = cluster_bound_units(survey, [path] if entry.files else contents)
            if wanted:
                return wanted
        return []

    def _unreached_folders(self, coverage: Coverage) -> list[EntryPoint]:
        reached = self.reached(coverage)
        charts = root_charts(self.survey, reached) if self.has_root_charts else []
        if charts := [each for each in charts if not self.is_in_a_source(each.path)]:
            return charts
        entries = next(
            filter(None, (each.unreached_folders(self.survey, reached) for each in deployers())), []
        )

        def is_deployed(entry: EntryPoint) -> bool:
            # A file stands for the pipeline of a folder that another unit deploys.
            if os.path.isfile(entry.path) or not self.is_in_a_source(entry.path):
                return True
            if not self.survey.remote_bases.isdisjoint(self.survey.reached_from([entry.path])):
                return True
            is_among_clusters = os.path.basename(os.path.dirname(entry.path)) == CLUSTERS_FOLDER
            return is_among_clusters and self._may_be_a_cluster(entry.path, coverage)

        return [each._replace(is_deployed=is_deployed(each)) for each in entries]

    def _may_be_a_cluster(self, path: str, coverage: Coverage) -> bool:
        """Return whether a path lies in a wholly unused folder beside a cluster, or beside one's ancestor."""
        above = {folder for each in self.clusters for folder in ancestors(each.path)}
        top = next((each for each in ancestors(path) if os.path.dirname(each) in above), path)
        return not (
            is_set_aside(f"{self.repository.relative(path)}/")
            or any(is_inside(top, each.path) for each in self.clusters)
            or any(is_inside(each, top) for each in coverage.inputs)
        )

    def is_in_a_source(self, path: str) -> bool:
        """Return whether a cluster could deploy the path, so that it means something if none does."""
        roots = [source.root for source in self.sources] or [self.repository.root]
        return bool(self.clusters) and any(is_inside(path, root) for root in roots)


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
        raise nothing_to_render(path)
    return rendered
