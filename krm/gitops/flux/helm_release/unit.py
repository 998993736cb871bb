"""The unit of a HelmRelease."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from krm.gitops.charts.fetch.stand_in_folders import stand_in_for
from krm.gitops.charts.references import RemoteChart
from krm.gitops.core.references.keys import Key
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Renderer, Request, Unit
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.artifacts.artifact import Artifact
from krm.gitops.flux.helm_release.locating import Location
from krm.gitops.flux.kustomization.pruning import is_set, remote_cluster
from krm.kyaml.nodes import dig
from krm.model.items.results import Result

if TYPE_CHECKING:
    from krm.gitops.charts.release import Release


@dataclass(eq=False, repr=False, kw_only=True)
class HelmReleaseUnit(Unit):
    release: "Release | None" = None
    lacks: tuple[Key, Result] | None = None
    """The object without which it is not expanded, and the warning that the cluster's checks are to give."""

    def depend_on(self, location: Location, repository: Repository) -> None:
        """Note the paths of a chart that lies in a folder, whether or not they exist."""
        source, spec = location.source, location.spec
        if isinstance(source, RemoteChart) and (stand_in := stand_in_for(source, repository.mapped_folder)):
            self.inputs.add(f"{stand_in.folder}/")
        if not isinstance(source, Artifact):
            return
        chart, *files = (
            f"{source.root}/{from_root(path)}".rstrip("/") for path in (spec.chart, *spec.values_files)
        )
        self.inputs |= {chart, f"{chart}/", *files, *source.origins}
        self.folders.append(chart)


def new_unit(renderer: Renderer, request: Request) -> HelmReleaseUnit:
    declaration, parent, _ = request
    unit = HelmReleaseUnit(renderer=renderer, declaration=declaration, parent=parent)
    unit.is_suspended = is_set(declaration, "suspend")
    if dig(declaration.body, "spec", "kubeConfig"):
        unit.destination = remote_cluster(declaration)
    elif parent:
        unit.destination = parent.destination
    return unit
