"""The renderers of a chart that no unit in sight installs. The chart gets its default values."""

import os
from typing import TYPE_CHECKING

from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, served_apis
from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.out_of_reach import REASONS, possible_inputs_of
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Request, Template, Unit
from krm.gitops.discovery.declarations import declared_paths, recognizers
from krm.gitops.discovery.manifests import CHART_FILE
from krm.gitops.plain.renderer import FolderRenderer
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file

if TYPE_CHECKING:
    from krm.gitops.charts.chart import Chart
    from krm.gitops.charts.release import Release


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
        from krm.gitops.charts.local_part import render_local_part
        from krm.gitops.charts.own_inputs import without_unused_files
        from krm.gitops.charts.references import ChartUnavailable
        from krm.gitops.charts.release import Release
        from krm.gitops.charts.render.template_faults import template_fault
        from krm.gitops.charts.values import Values

        charts, at = charts_of(repository), Place(read_file(f"{folder}/{CHART_FILE}"))
        tree = Tree(repository.files, repository.root)
        version = self.context.settings.kube_version or DEFAULT_RELEASE
        name = os.path.basename(unit.declaration.name).replace(".", "-").strip("-").lower() or "release"

        def release_of(chart: "Chart") -> "Release":
            apis = served_apis(version)
            return Release(
                chart, name, self.namespace_for(folder), Values(), at, version, apis, skip_tests=True
            )

        try:
            try:
                unit.release = release_of(charts.read(tree, folder, at, unit.results))
            except ChartUnavailable:
                if self.context.is_only_checked:
                    unit.release = release_of(charts.read_in_part(tree, folder))
                    unit.resources = render_local_part(charts, unit.release).resources or None
                raise
            chart = unit.release.chart
            unit.inputs = without_unused_files(unit.inputs | chart.inputs, chart)
            unit.resources = charts.render(unit.release, unit.results)
        except InputError as error:  # as when it requires a value
            unit.unknown = "it does not render with its default values"
            unit.results.append(template_fault(error, unit.release) or Result.from_error(error, "info"))

    def namespace_for(self, folder: str) -> str:
        return "default"


class RootChartRenderer(ChartRenderer):
    """Renders a chart whose units are followed. Whoever installs the chart may give it other values."""

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        unit = super().render(declaration, parent, objects)
        declarations = filter(unit_kind, unit.resources or ()) if unit.is_complete else ()
        # A chart that manages itself is only a bootstrap. Its own unit has the values that count.
        if own := [each for each in declarations if self._deploys_the_chart(Request(each, unit, objects))]:
            unit.resources = own
        return unit

    def _deploys_the_chart(self, request: Request) -> bool:
        assert request.parent
        (folder,), root = request.parent.folders, self.context.repository.root
        paths = (os.path.normpath(f"{root}/{each}") for each in declared_paths(request.declaration))
        if folder not in paths:
            return False
        own = self.context.renderer_for(request.declaration).render_or_fail(request)
        return folder in own.folders and bool(own.resources or own.has_failed)

    def build(self, unit: Unit, folder: str) -> None:
        from krm.gitops.charts.charts import charts_of
        from krm.gitops.charts.local_part import render_despite_missing_values
        from krm.gitops.charts.own_inputs import switched_off_templates, without_bystanders
        from krm.gitops.charts.template_places import place_in_templates

        super().build(unit, folder)
        unit.is_approximate = True
        if isinstance(unit, ChartUnit) and unit.release:
            if unit.resources is None and self.context.is_only_checked:  # secrets often come from Terraform
                charts = charts_of(self.context.repository)
                unit.resources = render_despite_missing_values(charts, unit.release) or None
            if unit.is_complete:  # other values may switch an Application on
                unit.left_out = switched_off_templates(unit.release.chart, unit.resources or ())
            unit.inputs = without_bystanders(unit.inputs, unit.release.chart) - unit.left_out
            place_in_templates(filter(unit_kind, unit.resources or ()), unit.release)

    def namespace_for(self, folder: str) -> str:
        tools = (each for each in recognizers() if each.declares_by_chart(f"{folder}/{CHART_FILE}"))
        return next((each.namespace for each in tools), "default")
