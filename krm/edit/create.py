"""Start a kustomization in a folder that has none."""

import os
from collections.abc import Iterator

from krm.base.errors import InputError, PathUnreadable
from krm.base.source import Source
from krm.edit.file.kustomization_file import KustomizationFile
from krm.model.items.results import Result
from krm.model.resources.manifests import read_resources
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import display


def new_kustomization(folder: str) -> KustomizationFile:
    """Return a kustomization that is not saved yet."""
    folder = os.path.realpath(folder)
    if names := kustomization_names(folder):
        raise InputError("edit-conflict", f"{names[0]} is there already", help="change it with: krm edit")
    file = KustomizationFile(folder, FILE_NAMES[0], Source(FILE_NAMES[0], b""))
    file.add_type()
    return file


def detected_resources(file: KustomizationFile, *, recursive: bool, below: str = "") -> Iterator[str]:
    """Yield each file that holds nothing but objects and, if recursive, each folder with a kustomization."""
    folder = os.path.join(file.folder, below)
    try:
        children = sorted(os.scandir(folder), key=lambda child: os.fsencode(child.name))
    except OSError as error:
        raise InputError("path-unreadable", f"cannot read {display(folder)}: {error.strerror}") from None
    for child in children:
        path = below + child.name
        if not child.is_dir(follow_symlinks=False):
            if _holds_resources(file, child.path):
                yield path
        elif recursive and kustomization_names(child.path):
            yield path
        elif recursive:
            yield from detected_resources(file, recursive=True, below=f"{path}/")


def _holds_resources(file: KustomizationFile, path: str) -> bool:
    source = None
    try:
        source = read_file(path)
        read_resources(source)
    except PathUnreadable:
        raise
    except InputError as error:
        # A manifest with a typo would be left out of every build without a word.
        if source and path.endswith((".yaml", ".yml")) and b"apiVersion:" in source.data:
            message = f"{source.name} is left out: {error.message}"
            file.results.append(Result("warning", "edit-skipped", message, error.at))
        return False
    return True
