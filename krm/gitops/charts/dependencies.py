"""Get the dependencies that the `charts/` of a chart's folder lacks."""

from collections.abc import Callable

from krm.base.errors import InputError
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.files import ChartFiles, read_map, subchart_folders
from krm.gitops.charts.references import ChartUnavailable, RemoteChart
from krm.gitops.charts.versions import Range, parse_version
from krm.kyaml.nodes import Map, maps_at
from krm.kyaml.write.writer import format_canonical

# Gives the URL of a repository by its name. None if the controller has no such names.
Aliases = Callable[[str], str] | None

_LISTS = ("Chart.lock", "requirements.lock", "Chart.yaml", "requirements.yaml")


def missing_dependencies(
    files: ChartFiles, read: Callable[[str], Chart], fetch: Callable[[RemoteChart], Chart], aliases: Aliases
) -> list[Chart]:
    """Return the charts to add. `read` takes a path from the chart's folder."""
    listed = next(filter(None, (maps_at(read_map(files, name), "dependencies") for name in _LISTS)), [])
    present = _present(files)
    if len(present) == len(listed):
        return []
    return [_chart(each, read, fetch, aliases) for each in listed if each.get("name") not in present]


def without_missing_dependencies(files: ChartFiles) -> tuple[ChartFiles, list[str]]:
    """Return the files of a chart that lists only the dependencies it holds, and the keys of the others."""
    metadata, present = read_map(files, "Chart.yaml"), _present(files)
    listed = maps_at(metadata, "dependencies") or maps_at(
        read_map(files, "requirements.yaml"), "dependencies"
    )
    metadata["dependencies"] = [each for each in listed if each.get("name") in present]
    metadata |= {key: str(metadata[key]) for key in ("version", "appVersion") if key in metadata}
    missing = [
        str(each.get("alias") or each.get("name")) for each in listed if each.get("name") not in present
    ]
    kept = {path: data for path, data in files.items() if path not in _LISTS}
    return kept | {"Chart.yaml": format_canonical([metadata]).encode()}, missing


def _present(files: ChartFiles) -> list[object]:
    return [read_map(files, f"{folder}Chart.yaml").get("name") for folder in subchart_folders(files)]


def _chart(
    dependency: Map, read: Callable[[str], Chart], fetch: Callable[[RemoteChart], Chart], aliases: Aliases
) -> Chart:
    name, version, url = (str(dependency.get(field) or "") for field in ("name", "version", "repository"))
    if url.startswith(("@", "alias:")) and aliases:
        if not (url := aliases(alias := url.removeprefix("@").removeprefix("alias:"))):
            message = f'a dependency is missing: the URL of the repository "{alias}" is not known'
            raise ChartUnavailable(
                message, help="give its Secret, without credentials, with --vars-from FILE"
            )
    elif url.startswith(("@", "alias:")):
        message = (
            f'the dependency "{name}" names its repository by an alias, which only helm on one machine knows'
        )
        raise InputError("chart-invalid", message, help="write the repository's URL in Chart.yaml")
    if url and not url.startswith("file://"):
        try:
            return fetch(RemoteChart(url, name, version))
        except ChartUnavailable as error:
            message = f"a dependency is missing: {error.message}"
            raise ChartUnavailable(message, help=error.help, cause=error.cause) from None
    chart = read(url.removeprefix("file://") or f"charts/{name}")
    actual = parse_version(chart.version, may_be_short=True)
    if version and not (actual and Range(version).admits(actual)):
        raise InputError(
            "chart-invalid", f'the dependency "{name}" has version {chart.version}, not {version}'
        )
    return chart
