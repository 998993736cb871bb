"""The one way to charts, for every controller.

    with Charts() as charts:
        chart = charts.fetch(RemoteChart("oci://example.com/charts", "podinfo", "6.x"), at, results)
        resources = charts.render(Release(chart, "web", "apps", Values(), at), results)

Bad input raises InputError. `ChartUnavailable` is the kind that says only that the chart cannot be had here.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, cast

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.charts import limits
from krm.gitops.charts.cache import Cache
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.dependencies import Aliases, missing_dependencies, without_missing_dependencies
from krm.gitops.charts.fetch.downloads import Downloads
from krm.gitops.charts.fetch.stand_in_folders import (
    LocalChart,
    LocalFolder,
    StandIn,
    find_chart,
    stand_in_for,
)
from krm.gitops.charts.files import Tree, as_packaged, read_file, read_folder, read_map
from krm.gitops.charts.references import RemoteChart
from krm.gitops.charts.release import Release
from krm.gitops.charts.render.renderings import Renderings
from krm.gitops.core.repository import Repository
from krm.model.items.results import Result
from krm.model.masking.notes import Noted, note_resources
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.load.files import WORK_TREE
from krm.orchestrator.load.paths import display

_DEFAULTS = re.compile(r"(charts/[^/]+/)*values\.yaml")


class _NotedValues:
    """A release's values, parsed once a report is masked. A template may put a credential anywhere."""

    def __init__(self, release: Release) -> None:
        self.at, self._given = release.at, release.values.data
        chart = release.chart
        self._defaults = {
            path: chart.files.get(path, b"") for path in chart.real_paths if _DEFAULTS.fullmatch(path)
        }

    @cached_property
    def body(self) -> dict[str, Any]:
        return {"values": [*(read_map(self._defaults, path) for path in self._defaults), self._given]}


class Charts(ExitStack):
    def __init__(
        self,
        helm_command: str = "helm",
        *,
        may_fetch: bool = True,
        local_folder: LocalFolder = lambda url: None,
    ) -> None:
        """`local_folder` gives the folder that stands in for a URL."""
        super().__init__()
        self._local_folder = local_folder
        self.cache = Cache()
        self._downloads = Downloads(self.cache, may_fetch=may_fetch)
        self._renderings = Renderings(helm_command, self.cache, self)
        self._read: dict[tuple[Tree, str, bool], tuple[Chart, list[Result]]] = {}
        self._local_charts: dict[tuple[RemoteChart, StandIn], LocalChart] = {}
        self._being_read: list[str] = []
        self.callback(self.cache.trim)
        self.callback(self._downloads.close)

    def fetch(self, reference: RemoteChart, at: Place, results: list[Result]) -> Chart:
        """Return the chart from the folder that stands in for its URL, from the cache, or from its server."""
        with _errors_at(at):
            if stand_in := stand_in_for(reference, self._local_folder):
                return self._from_stand_in(reference, stand_in, at, results)
            chart = self._downloads.get(reference)
        if reference in self._downloads.stale_digests:
            message = f"the archive of the chart {reference} does not have the digest that its index gives"
            help = "helm and Flux take it all the same; ask the repository's owner to rebuild the index"
            results.append(Result("warning", "chart-index-stale", message, at, help))
        return chart

    def read(self, tree: Tree, path: str, at: Place, results: list[Result], aliases: Aliases = None) -> Chart:
        """Return the chart in an archive, or in a folder together with its dependencies."""
        if (key := (tree, path, aliases is None)) not in self._read:
            found: list[Result] = []
            with _errors_at(at):
                is_archive = tree.files.has_file(path)
                chart = (
                    self._read_archive(tree, path)
                    if is_archive
                    else self._read_folder(tree, path, at, found, aliases)
                )
                _ = chart.facts  # a broken chart is refused here
            self._read[key] = chart, found
        chart, found = self._read[key]
        results += (result._replace(at=at) for result in found)
        return chart

    def read_in_part(self, tree: Tree, folder: str) -> Chart:
        """Return the chart in a folder without the dependencies that its `charts/` lacks."""
        files, paths = read_folder(tree, folder)
        files, missing = without_missing_dependencies(files)
        chart = Chart.from_files(files, self.cache)
        chart.folder, chart.missing = folder, missing
        chart.real_paths = {path: real for path, real in paths.items() if path in files}
        return chart

    def render(self, release: Release, results: list[Result]) -> list[Resource]:
        """Return new objects, as helm prints them: hooks and twins included, and no namespace filled in."""
        note_resources([cast(Noted, _NotedValues(release))])  # nothing sets its body
        return self._renderings.get(release, results)

    def fingerprint(self, release: Release) -> str:
        """Return a text that is equal for two releases only if their objects are."""
        return self._renderings.fingerprint(release)

    def fetch_ahead(self, references: Iterable[RemoteChart]) -> None:
        """Download in parallel what `fetch` will be asked for."""
        self._downloads.get_ahead(each for each in references if not stand_in_for(each, self._local_folder))

    def render_ahead(self, releases: Iterable[Release]) -> None:
        """Render on all cores what `render` will be asked for."""
        self._renderings.get_ahead(releases)

    def _from_stand_in(
        self, reference: RemoteChart, stand_in: StandIn, at: Place, results: list[Result]
    ) -> Chart:
        if (reference, stand_in) not in self._local_charts:
            self._local_charts[reference, stand_in] = find_chart(reference, stand_in)
        found = self._local_charts[reference, stand_in]
        chart = self.read(Tree(WORK_TREE, stand_in.folder), found.path, at, results)
        chart.inputs.add(f"{stand_in.folder}/")  # another version may appear there
        if found.is_other_version:
            message = f"{display(found.path)} stands in for {reference}, but holds version {chart.version}"
            results.append(
                Result("warning", "chart-version-differs", message, at, "put that version beside it")
            )
        return chart

    def _read_archive(self, tree: Tree, path: str) -> Chart:
        on_disk = tree.files.on_disk(path)
        chart = Chart.from_archive(read_file(on_disk, limits.ARCHIVE_BYTES), display(path), self.cache)
        chart.inputs = {on_disk}
        return chart

    def _read_folder(
        self, tree: Tree, folder: str, at: Place, results: list[Result], aliases: Aliases
    ) -> Chart:
        if folder in self._being_read or len(self._being_read) > limits.SUBCHART_DEPTH:
            message = (
                f"{display(folder)} depends on itself, or lies over {limits.SUBCHART_DEPTH} dependencies deep"
            )
            raise InputError("chart-invalid", message)
        if not tree.files.has_file(f"{folder}/Chart.yaml"):
            raise InputError("chart-invalid", f"{display(folder)} is not a chart: it has no Chart.yaml")
        files, paths = read_folder(tree, folder)
        self._being_read.append(folder)
        try:
            dependencies = missing_dependencies(
                files,
                lambda path: self.read(tree, tree.find(folder, Text.written(path, at)).path, at, results),
                lambda reference: self.fetch(reference, at, results),
                aliases,
            )
        finally:
            self._being_read.pop()
        for each in dependencies:
            files |= {f"charts/{each.key}/{path}": data for path, data in as_packaged(each.files).items()}
            paths |= {f"charts/{each.key}/{path}": real for path, real in each.real_paths.items()}
        chart = Chart.from_files(files, self.cache)
        chart.folder, chart.real_paths = folder, paths
        chart.inputs = {f"{folder}/", *paths.values(), *tree.files.origins}.union(
            *(each.inputs for each in dependencies)
        )
        return chart


def charts_of(repository: Repository) -> Charts:
    """Return the one instance that all the walks over a repository share."""
    build = repository.options.build
    return repository.shared(
        Charts,
        lambda: Charts(
            build.helm_command, may_fetch=build.remote_bases, local_folder=repository.mapped_folder
        ),
    )


@contextmanager
def _errors_at(at: Place) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if error.at is None or error.at.source is None:
            error.at = at
        raise
