"""Trace what helm says of a chart that fails with its default values to the line of a template."""

import re

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.charts.release import Release
from krm.model.items.results import Result
from krm.orchestrator.load.paths import display
from krm.sdk.common.helm_host import HelmFailed

_CODE = "chart-template-invalid"


def template_fault(error: InputError, release: Release | None) -> Result | None:
    """Return the failure at its template's line: an error if no values can mend it, and else a note."""
    said = error.said if isinstance(error, HelmFailed) else ""
    found = re.search(r"""(?m)^Error: ([^/\n]*)/(templates/[^\s:)"]+)(?::(\d+))?""", said)
    # With `required` and `fail`, a chart asks for values on purpose.
    if not (found and release and found[2] in release.chart.real_paths) or "execution error at (" in said:
        return None
    source = Source(display(release.chart.real_paths[found[2]]), release.chart.files[found[2]])
    at = Place(source, mark=(int(found[3] or 1), 1))
    if not found[1].startswith("parse error at ("):
        return Result("info", _CODE, "the template fails with the chart's default values", at, error.help)
    # A scaffolder or a later helm may define the function.
    is_certain = not re.search(r'function "\w+" not defined', said)
    result = Result(
        "error" if is_certain else "warning", _CODE, "the template does not parse", at, error.help
    )
    return result._replace(is_suspicion=not is_certain)
