"""How kpt packages are found."""

from krm.gitops.discovery.deployers import Deployer, EntryPoint
from krm.gitops.discovery.survey import Survey
from krm.gitops.kpt import FILE_NAME, PACKAGE


class Kpt(Deployer):
    name = "kpt"
    title = "kpt"
    file_names = (FILE_NAME,)
    folder_kind = PACKAGE

    def entry_point_at(self, survey: Survey, folder: str) -> EntryPoint | None:
        # Kustomizations in a package are units of their own, which only a search below it finds.
        return None if survey.folders else super().entry_point_at(survey, folder)

    def unreached_folders(self, survey: Survey, reached: set[str]) -> list[EntryPoint]:
        # An entry point is known by its path, and the kustomization beside a Kptfile has the folder's.
        shared = {
            folder: file for folder, file in survey.marked[self.name].items() if folder in survey.folders
        }
        return [
            self.entry_point(survey, shared.get(entry.path, entry.path), "folder")
            for entry in super().unreached_folders(survey, reached - shared.keys())
        ]


DEPLOYER = Kpt()
