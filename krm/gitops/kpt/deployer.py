"""How kpt packages are found."""

import os
import re
from collections.abc import Mapping

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.gitops.core.units import Context
from krm.gitops.core.walk import Follows, Walk
from krm.gitops.discovery.deployers import Deployer, EntryPoint, folder_declaration
from krm.gitops.discovery.survey import Survey
from krm.gitops.kpt import FILE_NAME, PACKAGE
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import ancestors, display

_PIPELINE = re.compile(r"""\bpipeline["']?\s*:""")


class Kpt(Deployer):
    name = "kpt"
    title = "kpt"
    file_names = (FILE_NAME,)
    folder_kind = PACKAGE

    def entry_point_at(self, survey: Survey, folder: str) -> EntryPoint | None:
        # Kustomizations in a package are units of their own, which only a search below it finds.
        return None if survey.folders else super().entry_point_at(survey, folder)

    def unreached_folders(self, survey: Survey, reached: set[str]) -> list[EntryPoint]:
        """Return the packages. One whose files another unit deploys has its Kptfile for its entry point."""
        if not (kptfiles := survey.marked[self.name]):
            return []
        partly_unread = set(map(os.path.dirname, survey.files.keys() - reached))
        wholly_read = set(map(os.path.dirname, survey.files)) - partly_unread
        deployed = kptfiles.keys() & (wholly_read | survey.folders.keys())
        opened = {each for each in kptfiles if not reached.isdisjoint(map(kptfiles.get, ancestors(each)))}
        passed_over = (reached - deployed) | opened | _only_fetched(kptfiles, {*survey.folders, *reached})
        return [
            self.entry_point(survey, kptfiles[entry.path], "folder") if entry.path in deployed else entry
            for entry in super().unreached_folders(survey, passed_over)
        ]

    def open_walk(self, context: Context, entry: EntryPoint, follows: Follows, name: str) -> Walk:
        declaration = folder_declaration(PACKAGE, entry.path, context.repository)
        kptfile = entry.path if os.path.isfile(entry.path) else f"{entry.path}/{FILE_NAME}"
        declaration.at = Place(Source(display(kptfile), b""))  # reports count the units that a file declares
        return Walk(context, [declaration], follows)


def _only_fetched(kptfiles: Mapping[str, str], used: set[str]) -> set[str]:
    """Return the packages that kpt only fetches: they have no pipeline, and another tool deploys them.

    That is so if one holds a path that is `used`, or has a version that today's kpt cannot apply.
    """
    versions = {folder: _version_without_pipeline(file) for folder, file in kptfiles.items()}
    rendered = {above for folder in versions if not versions[folder] for above in ancestors(folder)}
    holding = {above for path in used for above in ancestors(path.removesuffix("/"))}
    return {each for each in versions.keys() - rendered if each in holding or versions[each] == "v1alpha"}


def _version_without_pipeline(path: str) -> str:
    """Return the version of a Kptfile, or "" if it has a pipeline, or a fault for the render to report."""
    from krm.orchestrator.packages.kptfile import read_kptfile

    try:
        source = read_file(path)
        if "kpt.dev/v1alpha" in source.text:
            return "" if _PIPELINE.search(source.text) else "v1alpha"
        return "" if read_kptfile(source).pipeline.at.source else "v1"
    except InputError:
        return ""


DEPLOYER = Kpt()
