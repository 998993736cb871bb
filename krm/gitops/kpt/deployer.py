"""How kpt packages are found."""

import os

from krm.base.source import Place, Source
from krm.gitops.core.units import Context
from krm.gitops.core.walk import Follows, Walk
from krm.gitops.discovery.deployers import Deployer, EntryPoint, folder_declaration
from krm.gitops.discovery.survey import Survey
from krm.gitops.kpt import FILE_NAME, PACKAGE
from krm.orchestrator.load.paths import display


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

    def open_walk(self, context: Context, entry: EntryPoint, follows: Follows, name: str) -> Walk:
        declaration = folder_declaration(PACKAGE, entry.path, context.repository)
        kptfile = entry.path if os.path.isfile(entry.path) else f"{entry.path}/{FILE_NAME}"
        declaration.at = Place(Source(display(kptfile), b""))  # reports count the units that a file declares
        return Walk(context, [declaration], follows)


DEPLOYER = Kpt()
