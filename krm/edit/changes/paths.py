"""Add to and remove from the lists of paths: resources, components, generators and transformers."""

import os
from collections.abc import Iterable, Iterator, Sequence

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.edit.file.kustomization_file import KustomizationFile
from krm.edit.globs import matcher, matching_paths
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import resolve
from krm.orchestrator.options import BuildOptions


def existing_paths(folder: str, patterns: Iterable[str], *, remote_bases: bool) -> Iterator[str]:
    """Yield the paths that the patterns match. A pattern without a match must be a reachable git URL."""
    for pattern in patterns:
        if found := matching_paths(folder, pattern):
            yield from found
        else:
            _require_repository(folder, pattern, remote_bases)
            yield pattern


def _require_repository(folder: str, entry: str, remote_bases: bool) -> None:
    from krm.orchestrator.load.loader import Loader, may_be_remote

    if may_be_remote(entry):
        from krm.orchestrator.load.remote.urls import parse_git_url

        if parse_git_url(entry):
            with Loader(BuildOptions(remote_bases=remote_bases)) as loader:
                loader.top_directory(entry)
            return
    if entry and "://" not in entry:
        resolve(folder, Text(entry))  # raises, with the nearest name
    raise InputError("path-missing", f'"{without_credentials(entry)}" is neither a path nor a git URL')


def matched_or_skipped(file: KustomizationFile, patterns: Iterable[str]) -> Iterator[str]:
    """Yield the paths that the patterns match, with a warning for each pattern that matches nothing."""
    for pattern in patterns:
        found = matching_paths(file.folder, pattern)
        if not found:
            file.unchanged(f'"{pattern}" matches no file')
        yield from found


def add_paths(file: KustomizationFile, field: str, paths: Iterable[str]) -> None:
    listed = {str(entry): entry.at for name in _with_old_name(field) for entry in file.texts(name)}
    added = []
    for path in paths:
        if path in listed:
            file.unchanged(f'"{without_credentials(path)}" is in {field} already', listed[path])
        elif path != file.name or field not in ("resources", "components"):  # `*.yaml` matches it too
            added.append(path)
            listed[path] = file.place(field)
    # A build reads `bases` last, and here the order shows.
    if added and field == "resources" and file.child("sortOptions").text("order") == "fifo":
        file.move("bases", "resources")
    file.extend(field, added)


def add_bases(file: KustomizationFile, paths: Sequence[str]) -> None:
    listed: set[str] = {*file.texts("resources"), *file.texts("bases")}
    for path in paths:
        if not path or not os.path.exists(os.path.join(file.folder, path)):
            raise InputError("path-missing", f'"{without_credentials(path)}" does not exist')
        if path in listed:
            raise InputError("edit-conflict", f'"{path}" is in resources already', file.place("resources"))
        listed.add(path)
    add_paths(file, "resources", paths)


def remove_paths(file: KustomizationFile, field: str, patterns: Iterable[str]) -> None:
    names = _with_old_name(field)
    listed = [entry for name in names for entry in file.texts(name)]
    removed: set[str] = set()
    for pattern in patterns:
        found = list(filter(matcher(pattern), listed)) if listed else []
        if not found:
            message = f'no entry of {field} matches "{without_credentials(pattern)}"'
            file.unchanged(message, file.place(field))
        removed.update(found)
    for name in names:
        pairs = zip(file.elements(name), file.texts(name), strict=True)
        file.put(name, [element for element, text in pairs if text not in removed])


def _with_old_name(field: str) -> tuple[str, ...]:
    return (field, "bases") if field == "resources" else (field,)
