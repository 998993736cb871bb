"""The `resources` that Flux lists for a folder that has no kustomization file."""

import os
from collections.abc import Callable, Iterator

from krm.base.errors import NotAManifest
from krm.base.source import Place, Source
from krm.gitops.flux.artifacts.artifact import LEFT_OUT, LINK_HELP, Artifact
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.loader import Loader, kustomization_names
from krm.orchestrator.load.paths import Directory, display

_EXTENSIONS = (".yaml", ".yml")

_HELP = "Flux loads every YAML file below spec.path; list this one in .sourceignore if it is no manifest"


def discover(
    loader: Loader, artifact: Artifact, folder: str, ignores: Callable[[str], bool], results: list[Result]
) -> Iterator[str]:
    """Yield the paths of YAML files, and of folders that have a kustomization."""
    loader.inputs.add(f"{folder}/")
    for link in artifact.links_in(folder):
        if link.endswith(_EXTENSIONS) or os.path.isdir(link):
            message = f"{display(link)} is a symbolic link, so it is left out of the source that Flux builds"
            at = Place(Source(display(link), b""), mark=(1, 1))
            results.append(Result("warning", LEFT_OUT, message, at, LINK_HELP))
    for path, is_directory in artifact.children(folder):
        if is_directory and not kustomization_names(path, artifact):
            yield from discover(loader, artifact, path, ignores, results)
        elif (is_directory or path.endswith(_EXTENSIONS)) and not ignores(path + "/" * is_directory):
            yield path


def entry_for(path: str, directory: Directory, at: Place) -> Text:
    # With "./" in front, no name can be taken for a URL.
    return Text.written("./" + path[len(directory.path) :].lstrip("/"), at)


def require_manifests(loader: Loader, directory: Directory, entry: Text) -> None:
    """Read a discovered file now, to tell the user why it is read at all."""
    found = loader.entry(directory, entry)
    try:
        if not isinstance(found, Directory):
            loader.manifests(found)
    except NotAManifest as error:
        error.help = _HELP
        raise
