"""Get a HelmRelease's chart as source-controller hands it over: with its `valuesFiles` and its version."""

from typing import NamedTuple

from krm.base.errors import InputError, PathIgnored, PathMissing
from krm.base.source import Source
from krm.base.suggestion import did_you_mean
from krm.gitops.charts import limits
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.charts import Charts
from krm.gitops.charts.files import Tree, read_file
from krm.gitops.charts.references import ChartUnavailable, RemoteChart
from krm.gitops.charts.values import Values
from krm.gitops.charts.versions import parse_version
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.helm_release.locating import Location, RemoteGit
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import display

# Only the cluster knows the commit that it has, and how often its HelmChart has changed.
UNKNOWN_COMMIT, _FIRST_GENERATION = "0" * 12, "1"


class BuiltChart(NamedTuple):
    chart: Chart
    version: str  # empty if it is the chart's own
    inputs: set[str]


def build_chart(location: Location, charts: Charts, results: list[Result]) -> BuiltChart:
    source, spec, at, _ = location
    assert not isinstance(source, RemoteGit)  # `GitCharts` makes a folder of it first
    build = []
    if isinstance(source, RemoteChart):
        if "${" in "".join(part for part in source if isinstance(part, str)):
            raise ChartUnavailable(f"the chart {source} is named by a variable that is not known", at)
        chart, tree = charts.fetch(source, at, results), None
        if chart.digest and not source.name:
            _require_version_of_tag(chart, source, location)
        if not source.name:  # an OCIRepository, whose digest a folder that stands in for it lacks
            build.append((chart.digest or source.digest).partition(":")[2][:12] or UNKNOWN_COMMIT)
    else:
        tree = Tree(source, source.root)
        chart = charts.read(tree, _chart_path(tree, location), at, results)
        if spec.reconcile_strategy == "Revision":
            build.append(UNKNOWN_COMMIT)
    defaults, inputs = Values(), set(chart.inputs)
    if entries := [each for each in (spec.values_file, *spec.values_files) if each]:
        for entry in entries:
            try:
                defaults.merge_file(_in_source(tree, entry, inputs) if tree else _in_chart(chart, entry))
            except (PathMissing, PathIgnored):
                if not spec.ignore_missing_values_files:
                    raise
        chart = chart.with_default_values(defaults)
        build.append(_FIRST_GENERATION)
    version = f"{chart.version.partition('+')[0].removeprefix('v')}+{'.'.join(build)}" if build else ""
    return BuiltChart(chart, version, inputs)


def _chart_path(tree: Tree, location: Location) -> str:
    if location.spec.chart:
        return tree.find(tree.root, Text.written(from_root(location.spec.chart), location.spec.chart.at)).path
    children = tree.files.children(tree.root)  # of an ExternalArtifact, which may have a folder at its top
    return children[0].path if len(children) == 1 else tree.root


def _require_version_of_tag(chart: Chart, source: RemoteChart, location: Location) -> None:
    tagged = None if source.digest else parse_version(source.tag.replace("_", "+"), may_be_short=True)
    if tagged and tagged != parse_version(chart.version, may_be_short=True):
        message = f"the tag {source.tag} holds version {chart.version} of the chart, which Flux refuses"
        raise InputError("chart-invalid", message, location.at, "name the whole version, or a semver range")


def _in_source(tree: Tree, entry: Text, inputs: set[str]) -> Source:
    inputs.add(f"{tree.root}/{from_root(entry)}")
    try:
        path = tree.files.on_disk(tree.find(tree.root, Text.written(from_root(entry), entry.at)).path)
    except InputError as error:
        error.help = (
            error.help or "for a chart from git or a bucket, valuesFiles start at the root of the source"
        )
        raise
    inputs.add(path)
    return Source(display(path), read_file(path, limits.FILE_BYTES))


def _in_chart(chart: Chart, entry: Text) -> Source:
    if (path := from_root(entry)) not in chart.files:
        message = f'the chart "{chart.name}" has no file "{entry}"'
        raise InputError("path-missing", message, entry.at, did_you_mean(path, chart.files))
    return Source(f"{chart.name}/{path}", chart.files[path])
