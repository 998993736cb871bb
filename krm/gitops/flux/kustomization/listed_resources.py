"""`spec.resources`. Its author may be a tenant, so no entry reaches outside `spec.path`."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress

from krm.base.errors import InputError
from krm.base.lazy_patterns import lazy_pattern
from krm.base.source import Place
from krm.gitops.flux.artifacts.artifact import Artifact
from krm.gitops.flux.kustomization.discovery import discover, entry_for
from krm.model.items.results import Result
from krm.model.typed.model import Text
from krm.orchestrator.load.loader import Loader, kustomization_names
from krm.orchestrator.load.paths import Directory, Found, is_inside

_REMOTE = lazy_pattern(
    r"(?i)^([a-z][a-z0-9+.-]*://|git::|gh:|github\.com[/:]|[\w.-]+@[\w.-]+:)|\?(ref|version)="
)


def require_relative(entry: Text, field: str) -> None:
    if _REMOTE.search(entry) or entry.startswith("/") or not entry:
        message = f'an entry of spec.{field} must be a path relative to spec.path, not "{entry}"'
        raise InputError("path-forbidden", message, entry.at)


def listed_entries(
    loader: Loader,
    artifact: Artifact,
    directory: Directory,
    entries: Sequence[Text],
    at: Place,
    results: list[Result],
) -> list[Text]:
    """Return the entries, checked before any is read. A folder without a kustomization gives its files."""
    for entry in entries:
        require_relative(entry, "resources")
        if posixpath.normpath(entry).split("/")[0] == "..":
            raise _escape_error(entry)
    found = [(_find_inside(loader, directory, entry), entry) for entry in entries]
    listed = []
    for place, entry in found:
        if not place.is_directory or kustomization_names(place.path, artifact):
            listed.append(entry_for(place.path, directory, entry.at))
            continue
        for path in discover(loader, artifact, place.path, lambda path: False, results):
            listed.append(entry_for(path, directory, entry.at))
            _find_inside(loader, directory, listed[-1])
    if not listed:
        message = "spec.resources names nothing, so everything would be pruned"
        raise InputError("flux-resources-empty", message, at, "list a file or a folder, or remove the field")
    return listed


def new_entries(
    loader: Loader, directory: Directory, own: Sequence[Text], more: Sequence[Text]
) -> list[Text]:
    """Return the entries of `more` that name something which `own` does not."""
    seen = {directory.path}
    for entry in own:
        with suppress(InputError):  # remote, or for the build to report
            seen.add(loader.files.find(directory.path, entry).path)
    new = {loader.files.find(directory.path, entry).path: entry for entry in more}
    return [entry for path, entry in new.items() if path not in seen]


def _find_inside(loader: Loader, directory: Directory, entry: Text) -> Found:
    # Before the look-up, whose errors would tell a tenant what exists outside.
    if "\0" not in entry and not is_inside(os.path.realpath(f"{directory.path}/{entry}"), directory.path):
        raise _escape_error(entry)
    found = loader.files.find(directory.path, entry)
    if not is_inside(found.path, directory.path):
        raise _escape_error(entry)
    return found


def _escape_error(entry: Text) -> InputError:
    help = "set spec.path to a folder that holds all the entries"
    return InputError(
        "path-forbidden", f'"{entry}" in spec.resources leads outside spec.path', entry.at, help
    )
