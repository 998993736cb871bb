"""Tell a chart's own files from what only lies in its folder, such as the apps below an app-of-apps chart."""

import re
from collections.abc import Set

from krm.gitops.charts.chart import Chart
from krm.gitops.charts.templates.actions import is_template
from krm.gitops.discovery.declarations import fixed_part
from krm.gitops.discovery.manifests import CHART_PARTS

_FILES = re.compile(rb"""\.Files\b(?:\.\w+\s+(?:\(printf\s+)?"([^"%]*))?""")


def without_bystanders(inputs: Set[str], chart: Chart) -> set[str]:
    """Return the inputs without the paths in the chart's folder that do not decide what the chart renders."""
    top = f"{chart.folder}/"
    parts = [top + name for name in (*CHART_PARTS, "values.schema.json", "requirements.yaml")]
    templates = (data for path, data in chart.files.items() if is_template(path))
    named = {fixed_part(path.decode(errors="replace")) for data in templates for path in _FILES.findall(data)}
    own = {*parts, *(f"{each}/" for each in parts)}
    # A path that is computed may be any in the folder of its fixed part.
    own.update(top + (path if path in chart.files else path[: path.rfind("/") + 1]) for path in named)
    below = tuple(f"{each}/" for each in parts)
    return own | {path for path in inputs if not path.startswith(top) or path.startswith(below)}
