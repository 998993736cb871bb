"""Find the template and the values behind an object of a Helm release, for `explain`."""

from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.files import ChartFiles, read_map, subchart_folders
from krm.gitops.charts.release import Release, template_of
from krm.gitops.core.units import Template
from krm.kyaml.nodes import maps_at
from krm.kyaml.read.reader import read_document
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display


def template_for(release: Release, resource: Resource) -> Template | None:
    """Return the object's template, and the values from the chart's defaults up to the release's own."""
    chart, steps = release.chart, template_of(resource).split("/")[1:]
    folder, subcharts = "", []
    while steps[:1] == ["charts"]:
        folder = _subchart_folder(chart.files, folder, steps[1])
        subcharts.append(steps[1])
        steps = steps[2:]
    path = folder + "/".join(steps)
    if path not in chart.files:
        return None
    values = _defaults(chart, folder, subcharts) if subcharts else []
    values += chart.default_values.trees() if chart.default_values else _defaults(chart, "", [])
    return Template(Place(_source(chart, path, subcharts)), [*values, *release.values.trees()])


def _subchart_folder(files: ChartFiles, parent: str, alias: str) -> str:
    listed = maps_at(read_map(files, f"{parent}Chart.yaml"), "dependencies")
    name = next((each.get("name") for each in listed if each.get("alias") == alias), alias)
    folders = subchart_folders(files, parent)
    return next(
        (each for each in folders if read_map(files, f"{each}Chart.yaml").get("name") == name), parent
    )


def _defaults(chart: Chart, folder: str, subcharts: list[str]) -> list[tuple[Any, Place]]:
    with suppress(InputError, KeyError):
        return [read_document(_source(chart, f"{folder}values.yaml", subcharts))]
    return []


def _source(chart: Chart, path: str, subcharts: list[str]) -> Source:
    """Return a file under its real path if it has one, and else under the name that helm gives it."""
    if (real := f"{chart.folder}/{path}") in chart.inputs:
        return Source(display(real), chart.files[path])
    inside = path.split("/", 2 * len(subcharts))[-1]
    return Source("/charts/".join([chart.name, *subcharts]) + f"/{inside}", chart.files[path])
