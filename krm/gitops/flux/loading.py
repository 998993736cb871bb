"""A loader that reads from a `Tree`, with the settings under which Flux runs kustomize."""

from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.artifacts.artifact import Tree
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Place
from krm.kyaml.model.typed import Text
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import Directory, Loader
from krm.orchestrator.load.paths import Found, display
from krm.orchestrator.options import BuildOptions


class TreeLoader(Loader):
    def __init__(self, tree: Tree, options: FluxOptions) -> None:
        settings = BuildOptions(
            compat=options.compat,
            crds=options.crds,
            root_only=False,
            confine_to=tree.root,
            order="fifo",
            remote_bases=options.remote_bases,
        )
        super().__init__(settings, reusable=True)
        self.tree = tree

    def kustomization_names(self, folder: str) -> list[str]:
        return [name for name in FILE_NAMES if self.tree.has_file(f"{folder}/{name}")]

    def kustomization_name(self, directory: Directory, at: Place | None) -> str:
        names = [] if directory.clone else self.kustomization_names(directory.path)
        if not (names or directory.clone):
            message = f"{display(directory.path)} has no {FILE_NAMES[0]} in the source"
            raise InputError("kustomization-missing", message, at, "add one, or name the files in it")
        return names[0] if len(names) == 1 else super().kustomization_name(directory, at)

    def _find(self, parent: Directory, entry: Text) -> Found:
        if parent.clone:
            return super()._find(parent, entry)
        found = self.tree.find(parent.path, entry)
        return found if found.is_directory else found._replace(path=self.tree.on_disk(found.path))
