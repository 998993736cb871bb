"""How plain kustomizations are found."""

from krm.gitops.core.units import Context
from krm.gitops.core.walk import Follows, Walk
from krm.gitops.discovery.deployers import Deployer, EntryPoint, folder_declaration
from krm.gitops.discovery.holders import top_kustomizations
from krm.gitops.discovery.survey import Survey
from krm.gitops.plain import BUILT_ALONE, KUSTOMIZATION, ROOT_CHART
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import kustomization_names


class Plain(Deployer):
    name = "plain"
    file_names = FILE_NAMES
    folder_kind = KUSTOMIZATION

    def entry_point_at(self, survey: Survey, folder: str) -> EntryPoint | None:
        return self.entry_point(survey, folder, "kustomization") if kustomization_names(folder) else None

    def open_walk(self, context: Context, entry: EntryPoint, follows: Follows, name: str) -> Walk:
        kind = ROOT_CHART if entry.role == "root chart" else BUILT_ALONE.get(entry.role, KUSTOMIZATION)
        root = folder_declaration(kind, entry.path, context.repository, files=list(entry.manifests))
        return Walk(context, [root], follows)

    def unreached_folders(self, survey: Survey, reached: set[str]) -> list[EntryPoint]:
        return [
            self.entry_point(survey, each, "kustomization") for each in top_kustomizations(survey, reached)
        ]


DEPLOYER = Plain()
