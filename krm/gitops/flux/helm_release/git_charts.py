"""Get a chart from a GitRepository that no folder stands for, by cloning it."""

import json
import re
from contextlib import ExitStack

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.gitops.charts.cache import key_of
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.charts import Charts
from krm.gitops.charts.references import ChartUnavailable
from krm.gitops.charts.versions import Range
from krm.gitops.flux.artifacts.artifact import PackedFolder
from krm.gitops.flux.helm_release.chart import BuiltChart, build_chart
from krm.gitops.flux.helm_release.locating import Location, RemoteGit
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.remote.clones import Clones
from krm.orchestrator.load.remote.git import CloneTimedOut, list_tags
from krm.orchestrator.load.remote.urls import GitUrl


class GitCharts(ExitStack):
    """Charts from git. Each repository is asked once in a run, and a commit's or tag's chart is cached."""

    def __init__(self, charts: Charts, may_fetch: bool) -> None:
        super().__init__()
        self._charts = charts
        self._may_fetch = may_fetch
        self._clones = Clones()
        self._folders: dict[RemoteGit, PackedFolder | InputError] = {}
        self._built: dict[str, BuiltChart] = {}
        self.callback(self._clones.remove)

    def build(self, source: RemoteGit, location: Location, results: list[Result]) -> BuiltChart:
        spec, cache = location.spec, self._charts.cache
        values_files = spec.values_file, spec.values_files, spec.ignore_missing_values_files
        key = key_of("git", source, spec.chart, values_files, spec.reconcile_strategy)
        if key not in self._built:
            if stored := cache.get(key):
                version, texts = json.loads(stored)
                files = {path: text.encode("latin-1") for path, text in texts.items()}
            else:
                built = self._build_in_clone(source, location, results)
                version, files = built.version, built.chart.files
                if source.ref.startswith("refs/tags/") or re.fullmatch("[0-9a-f]{40,}", source.ref):
                    texts = {path: data.decode("latin-1") for path, data in files.items()}
                    cache.put(key, json.dumps([version, texts]).encode())
            self._built[key] = BuiltChart(Chart.from_files(files, cache), version, set())
        return self._built[key]

    def _build_in_clone(self, source: RemoteGit, location: Location, results: list[Result]) -> BuiltChart:
        if source not in self._folders:
            try:
                self._folders[source] = PackedFolder(self._clone(source), source.ignore)
            except InputError as error:
                self._folders[source] = error
        folder = self._folders[source]
        if isinstance(folder, InputError):
            stand_in = f"--local-sources {without_credentials(source.url)}=DIR names a checkout of it"
            said = (
                "" if isinstance(folder, CloneTimedOut) else folder.help
            )  # only a base's URL takes that advice
            raise ChartUnavailable(folder.message, location.at, f"{said}\n{stand_in}".strip())
        try:
            return build_chart(location._replace(source=folder), self._charts, results)
        except InputError as error:
            error.message = self._clones.with_names(error.message)
            raise

    def _clone(self, source: RemoteGit) -> str:
        def unavailable(reason: str) -> InputError:
            return ChartUnavailable(f"cannot fetch {source.url}: {reason}")

        if not self._may_fetch:
            raise unavailable("--no-remote-bases is set")
        if "${" in source.url + source.ref + source.version:
            raise unavailable("it is named by a variable that is not known")
        if not source.url.startswith(("https://", "http://", "ssh://")):
            raise unavailable("Flux takes only https://, http:// and ssh://")
        url = GitUrl(source.url, ref=source.ref, submodules=source.submodules)
        if source.version:
            if not (tag := Range(source.version).highest(list_tags(url, Text()))):
                raise unavailable(f'none of its tags is in the range "{source.version}"')
            url = url._replace(ref=f"refs/tags/{tag}")
        return self._clones.root(url, Text())
