"""Tell a chart's own files from what only lies in its folder, such as the apps below an app-of-apps chart."""

import re
from collections.abc import Iterable, Set

from krm.gitops.charts.chart import Chart
from krm.gitops.charts.release import template_of
from krm.gitops.charts.templates.actions import is_template
from krm.gitops.discovery.declarations import fixed_part
from krm.gitops.discovery.manifests import CHART_FILE, CHART_PARTS
from krm.model.resources.resource import Resource

_FILES = re.compile(rb"""\.Files\b(?:\.\w+\s+(?:\(printf\s+)?"([^"%]*))?""")
_CONDITION = re.compile(rb"\{\{-?\s*(?:if|with|range|include|template)\b")
_DEFINITION = re.compile(rb"\{\{-?\s*define\b")


def without_bystanders(inputs: Set[str], chart: Chart) -> set[str]:
    """Return the inputs without the paths in the chart's folder that do not decide what the chart renders."""
    top = f"{chart.folder}/"
    parts = [top + name for name in (*CHART_PARTS, "values.schema.json", "requirements.yaml")]
    templates = (data for path, data in chart.files.items() if is_template(path))
    named = {fixed_part(path.decode(errors="replace")) for data in templates for path in _FILES.findall(data)}
    own = {*parts, *(f"{each}/" for each in parts)}
    # A path that is computed may be any in the folder of its fixed part.
    own.update(top + (path if path in chart.files else path[: path.rfind("/") + 1]) for path in named)
    dependencies = (each for each in chart.inputs if each.endswith("/") and each != top)
    below = *(f"{each}/" for each in parts), *(each for each in dependencies if each.startswith(top))
    return own | {path for path in inputs if not path.startswith(top) or path.startswith(below)}


def without_unused_files(inputs: Set[str], chart: Chart) -> set[str]:
    """Return the inputs without the files that no template may read, such as other environments' values."""
    own = without_bystanders(inputs, chart)
    folders = tuple(each for each in own if each.endswith("/"))
    others = tuple(each.removesuffix(CHART_FILE) for each in inputs - own if each.endswith(f"/{CHART_FILE}"))
    read = (path for path in inputs if path.startswith(folders) and not path.startswith(others))
    return {f"{chart.folder}/", *own, *read}


def switched_off_templates(chart: Chart, resources: Iterable[Resource]) -> frozenset[str]:
    """Return the real paths of the templates that have a condition or a loop, and printed no object."""
    printed = {template_of(each).partition("/")[2] for each in resources}
    return frozenset(
        real
        for path, real in chart.real_paths.items()
        if path.startswith("templates/") and path.endswith((".yaml", ".yml")) and path not in printed
        if _CONDITION.search(chart.files[path]) and not _DEFINITION.search(chart.files[path])
    )
