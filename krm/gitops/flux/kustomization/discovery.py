"""The `resources` that Flux lists for a folder that has no kustomization file."""

from collections.abc import Callable, Iterator

from krm.gitops.flux.loading import TreeLoader
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Place
from krm.kyaml.model.typed import Text
from krm.orchestrator.load.loader import Directory

_HELP = "Flux loads every YAML file below spec.path; list this one in .sourceignore if it is no manifest"


def discover(loader: TreeLoader, folder: str, ignores: Callable[[str], bool]) -> Iterator[str]:
    """The paths of YAML files, and of folders that have a kustomization."""
    for path, is_directory in loader.tree.children(folder):
        if is_directory and not loader.kustomization_names(path):
            yield from discover(loader, path, ignores)
        elif (is_directory or path.endswith((".yaml", ".yml"))) and not ignores(path + "/" * is_directory):
            yield path


def entry_for(path: str, directory: Directory, at: Place) -> Text:
    # With "./" in front, no name can be taken for a URL.
    return Text.written("./" + path[len(directory.path) :].lstrip("/"), at)


def require_manifests(loader: TreeLoader, directory: Directory, entry: Text) -> None:
    """Read a discovered file now, to tell the user why it is read at all."""
    found = loader.entry(directory, entry)
    try:
        if not isinstance(found, Directory):
            loader.manifests(found)
    except InputError as error:
        if error.code in ("resource-invalid", "yaml-template"):
            error.help = _HELP
        raise
