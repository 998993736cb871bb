"""The renderer of a chart that no unit in sight installs. The chart gets its default values."""

import os
import re
from typing import TYPE_CHECKING

from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, served_apis
from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.core.out_of_reach import REASONS, possible_inputs_of
from krm.gitops.core.units import Template, Unit
from krm.gitops.discovery.manifests import CHART_FILE
from krm.gitops.plain.renderer import FolderRenderer
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display
from krm.sdk.common.helm_host import HelmFailed

if TYPE_CHECKING:
    from krm.gitops.charts.release import Release

_CODE = "chart-template-invalid"


class ChartUnit(Unit):
    release: "Release | None" = None


class ChartRenderer(FolderRenderer):
    noun = "chart"
    unit_type = ChartUnit

    def template_of(self, unit: Unit, resource: Resource) -> Template | None:
        from krm.gitops.charts.origins import template_for

        return template_for(unit.release, resource) if isinstance(unit, ChartUnit) and unit.release else None

    def build(self, unit: Unit, folder: str) -> None:
        assert isinstance(unit, ChartUnit)
        repository = self.context.repository
        unit.inputs = possible_inputs_of(folder, repository.root)
        if not repository.options.build.enable_helm:
            unit.unknown, unit.remedy = REASONS["helm-disabled"], "add --enable-helm"
            return
        from krm.gitops.charts.charts import charts_of
        from krm.gitops.charts.files import Tree
        from krm.gitops.charts.release import Release
        from krm.gitops.charts.values import Values

        charts, at = charts_of(repository), Place(read_file(f"{folder}/{CHART_FILE}"))
        version = self.context.settings.kube_version or DEFAULT_RELEASE
        try:
            chart = charts.read(Tree(repository.files, repository.root), folder, at, unit.results)
            unit.inputs |= chart.inputs
            name = os.path.basename(unit.declaration.name).replace(".", "-").strip("-").lower() or "release"
            unit.release = Release(
                chart, name, "default", Values(), at, version, served_apis(version), skip_tests=True
            )
            unit.resources = charts.render(unit.release, unit.results)
        except InputError as error:  # as when it requires a value
            unit.unknown = "it does not render with its default values"
            unit.results.append(_template_fault(error, unit.release) or Result.from_error(error, "info"))


def _template_fault(error: InputError, release: "Release | None") -> Result | None:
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
