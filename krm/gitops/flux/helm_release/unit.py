"""The unit of a HelmRelease."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from krm.base.errors import InputError
from krm.gitops.charts.fetch.stand_in_folders import stand_in_for
from krm.gitops.charts.references import RemoteChart
from krm.gitops.core.out_of_reach import possible_inputs_of
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Renderer, Request, Unit
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.artifacts.artifact import Artifact
from krm.gitops.flux.helm_release.locating import Location
from krm.gitops.flux.kustomization.switches import destination_of, is_set
from krm.kyaml.nodes import text_at
from krm.kyaml.read.reader import read_document
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.orchestrator.load.files import read_file

if TYPE_CHECKING:
    from krm.gitops.charts.release import Release


class HelmReleaseUnit(Unit):
    release: "Release | None" = None
    chart_name: str = ""
    """The name in Chart.yaml, or else the one by which the chart is pulled."""
    packed_as: object = None
    """What must change before source-controller packs a chart in git again. None if each revision does."""
    lacks: tuple[Key, Result] | None = None
    """The object without which it is not expanded, and the warning that the cluster's checks are to give."""

    def depend_on(self, location: Location, repository: Repository) -> None:
        """Note the chart's name and, if it lies in a folder, its paths, whether or not they exist."""
        source, spec = location.source, location.spec
        if isinstance(source, RemoteChart) and "${" not in source.address:
            self.chart_name = source.address.rpartition("/")[2]
        if isinstance(source, RemoteChart) and (stand_in := stand_in_for(source, repository.mapped_folder)):
            self.inputs.add(f"{stand_in.folder}/")
        elif isinstance(source, RemoteChart):
            self.charts = [(source, location.version_at or location.at)]
        if not isinstance(source, Artifact):
            return
        chart, *files = (
            f"{source.root}/{from_root(path)}".rstrip("/") for path in (spec.chart, *spec.values_files)
        )
        self.inputs |= {chart, f"{chart}/", *files, *source.origins}
        self.inputs |= repository.shared(  # a `file://` dependency may lie beside the chart
            (possible_inputs_of, chart, source.root), lambda: possible_inputs_of(chart, source.root)
        )
        self.folders.append(chart)
        with suppress(InputError):  # expanding the release reports it
            file = source.on_disk(f"{chart}/Chart.yaml")
            metadata, _ = repository.shared((HelmReleaseUnit, file), lambda: read_document(read_file(file)))
            self.chart_name = text_at(metadata, "name")
            if spec.chart and spec.reconcile_strategy != "Revision":
                fields = spec.chart, spec.version, spec.source_ref.name, *spec.values_files
                self.packed_as = self.chart_name, text_at(metadata, "version"), fields

    @contextmanager
    def noting_refusal(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.results.append(
                Result("warning", "helm-release-refused", error.message, error.at, error.help)
            )


def new_unit(renderer: Renderer, request: Request) -> HelmReleaseUnit:
    declaration, parent, _ = request
    unit = HelmReleaseUnit(renderer=renderer, declaration=declaration, parent=parent)
    unit.is_suspended = is_set(declaration, "suspend")
    unit.destination = destination_of(declaration, parent)
    return unit
