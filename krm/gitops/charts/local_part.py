"""Render what is possible of a chart that lacks a dependency or some values."""

import re
from collections.abc import Collection
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.charts import Charts
from krm.gitops.charts.files import ChartFiles, read_map
from krm.gitops.charts.release import Release
from krm.gitops.charts.templates.actions import actions_in, is_template
from krm.gitops.charts.values import Values, merged, placeholder
from krm.kyaml.nodes import Map, dig
from krm.model.resources.resource import Resource
from krm.sdk.common.helm_host import HelmFailed

_CALL = re.compile(r'\b(?:include|template)\s+"([^"]+)"')
_DEFINITION = re.compile(r'\bdefine\s+"([^"]+)"')
_VALUE = re.compile(r"\.Values((?:\.\w+)+)|\bindex\s+\$?\.Values((?:\s+\"[^\"]+\")+)")
_FAILING_TEMPLATE = re.compile(r"(?m)^Error: [^/\n]*/(templates/[^\s:)\"]+)")
_MOST_ATTEMPTS = 50


class LocalPart(NamedTuple):
    resources: list[Resource]
    has_every_template: bool
    """Whether only one dependency is left out, so that nothing unseen makes what its values name."""


def render_local_part(charts: Charts, release: Release) -> LocalPart:
    """Return the objects of the templates that need no missing dependency, or raise if one does not parse.

    The release's chart was read `in_part`.
    """
    chart = release.chart
    values = merged(read_map(chart.files, "values.yaml"), release.values.data)
    files = _without_dependent_templates(chart.files, values, chart.missing)
    has_every_template = len(files) == len(chart.files) and len(chart.missing) == 1
    if not any(path.endswith((".yaml", ".yml")) for path in files if is_template(path)):
        return LocalPart([], has_every_template)
    part = Chart.from_files(files, charts.cache)
    part.real_paths = {path: real for path, real in chart.real_paths.items() if path in files}
    try:
        # The results are dropped, since a dependency may read the values that these templates do not.
        resources = charts.render(release._replace(chart=part, check_schema=False), [])
    except InputError as error:
        if isinstance(error, HelmFailed) and "parse error at (" in error.said:
            raise
        return LocalPart([], False)
    return LocalPart(resources, has_every_template)


def render_despite_missing_values(charts: Charts, release: Release) -> list[Resource]:
    """Render with the defaults, a placeholder for each missing value, and no template that still fails."""
    release = release._replace(values=Values(), check_schema=False)
    for _ in range(_MOST_ATTEMPTS):
        try:
            return charts.render(release, [])
        except InputError as error:
            said = error.said if isinstance(error, HelmFailed) else ""
        found = _FAILING_TEMPLATE.search(said)
        if not found or found[1] not in release.chart.files or "parse error at (" in said:
            break
        if not ("nil pointer" in said and _add_placeholders(release, found[1])):
            files = {path: data for path, data in release.chart.files.items() if path != found[1]}
            release = release._replace(chart=Chart.from_files(files, charts.cache))
    return []


def _add_placeholders(release: Release, template: str) -> bool:
    """Set the values that a template reads from maps that are missing, and return whether there were any."""
    known = merged(read_map(release.chart.files, "values.yaml"), release.values.data)
    paths = _values_read(_code_of(release.chart.files[template]))
    missing = [path for path in paths if dig(known, *path[:-1]) is None]
    for path in sorted(missing, key=len, reverse=True):
        if dig(release.values.data, *path) is None:
            key = ".".join(path)
            release.values.set(
                f"{key}={'false' if 'enable' in path[-1].lower() else placeholder(key)}", release.at
            )
    return bool(missing)


def _without_dependent_templates(files: ChartFiles, values: Map, missing: Collection[str]) -> ChartFiles:
    """Return the files without the templates that use a helper or a default value of a missing chart."""
    code = {path: _code_of(data) for path, data in files.items() if is_template(path)}

    def reads_a_default(text: str) -> bool:
        paths = _values_read(text)
        return ".Subcharts" in text or any(
            path[0] in missing and dig(values, *path) is None for path in paths
        )

    kept = {path: text for path, text in code.items() if not reads_a_default(text)}
    while True:  # a helper that is left out takes its callers along
        defined = {name for text in kept.values() for name in _DEFINITION.findall(text)}
        whole = {path: text for path, text in kept.items() if defined.issuperset(_CALL.findall(text))}
        if len(whole) == len(kept):
            return {path: data for path, data in files.items() if path in kept or path not in code}
        kept = whole


def _code_of(template: bytes) -> str:
    return "".join(actions_in(template.decode(errors="replace")))


def _values_read(code: str) -> list[list[str]]:
    paths = (re.findall(r"[\w-]+", dotted or quoted) for dotted, quoted in _VALUE.findall(code))
    return list(filter(None, paths))
