"""Find a chart in a folder that `--local-sources` gives for a repository, a registry or the chart itself."""

import os
from collections.abc import Callable, Iterator
from typing import NamedTuple

from krm.gitops.charts import limits
from krm.gitops.charts.files import read_file, read_map
from krm.gitops.charts.references import ChartUnavailable, RemoteChart
from krm.gitops.charts.versions import Range, parse_version
from krm.orchestrator.load.paths import display

LocalFolder = Callable[[str], str | None]


class StandIn(NamedTuple):
    folder: str
    is_for_one_chart: bool  # then the name of the chart in it does not matter


class LocalChart(NamedTuple):
    path: str  # of a folder or an archive
    is_other_version: bool


def stand_in_for(reference: RemoteChart, local_folder: LocalFolder) -> StandIn | None:
    if reference.folder:
        return StandIn(reference.folder, not reference.name)
    if folder := local_folder(reference.address):
        return StandIn(folder, True)
    parent = reference.url if reference.name else reference.address.rpartition("/")[0]
    return StandIn(folder, False) if (folder := local_folder(parent)) else None


def find_chart(reference: RemoteChart, stand_in: StandIn) -> LocalChart:
    """Return the version that the reference asks for or, if the folder has only one, that."""
    name = reference.address.rpartition("/")[2]
    candidates = list(_charts_in(stand_in.folder, 2))
    paths = {version: path for each, version, path in candidates if each == name}
    if not paths and stand_in.is_for_one_chart and len({each for each, _, _ in candidates}) == 1:
        paths = {version: path for _, version, path in candidates}
    wanted = reference.version or reference.tag.replace("_", "+")
    if reference.digest or not (reference.version or parse_version(wanted, may_be_short=True)):
        # A folder knows nothing of digests, or of tags such as `latest`.
        chosen = Range(">=0.0.0-0").highest(paths) if len(paths) == 1 or not reference.digest else None
    else:
        chosen = wanted if wanted in paths else Range(wanted).highest(paths)
    if chosen is not None:
        return LocalChart(paths[chosen], False)
    if len(paths) == 1:
        return LocalChart(next(iter(paths.values())), True)
    help = f"it has {', '.join(sorted(paths))}" if paths else f"put it there as {name}/ or {name}-VERSION.tgz"
    raise ChartUnavailable(f"the chart {reference} is not in {display(stand_in.folder)}", help=help)


def _charts_in(folder: str, levels: int) -> Iterator[tuple[str, str, str]]:
    """Yield the name, version and path of the folder's own chart, or of those up to `levels` below it."""
    if os.path.isfile(path := f"{folder}/Chart.yaml") and not os.path.islink(path):
        metadata = read_map({path: read_file(path, limits.FILE_BYTES)}, path)
        yield str(metadata.get("name", os.path.basename(folder))), str(metadata.get("version", "")), folder
        return
    if levels == 0 or not os.access(folder, os.R_OK):
        return
    for entry in sorted(os.listdir(folder)):
        path, stem = f"{folder}/{entry}", entry.removesuffix(".tgz")
        if os.path.islink(path):  # a folder of the repository under review could lead anywhere
            continue
        if os.path.isdir(path) and not entry.startswith("."):
            yield from _charts_in(path, levels - 1)
        elif stem != entry:
            dashes = [n for n, letter in enumerate(stem) if letter == "-" and parse_version(stem[n + 1 :])]
            yield (stem[: dashes[0]], stem[dashes[0] + 1 :], path) if dashes else (stem, "", path)
