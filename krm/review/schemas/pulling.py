"""Bring `.krm/schemas` in line with the types that a repository renders. It changes wholly or not at all."""

import glob
import os
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from krm.apiserver.catalogs.catalog import pulled_file_name
from krm.apiserver.catalogs.entries import PULLED_SUFFIX, CatalogEntry
from krm.base.errors import InputError
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.discovery.roots import repository_around
from krm.model.items.results import Result
from krm.model.schema.types import Type
from krm.orchestrator.emit.transaction import change_files
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.given_schemas import pulled_folder
from krm.orchestrator.load.paths import display, is_inside
from krm.review.schemas.needs import Needs, find_needs
from krm.review.schemas.origins import Origins, is_shipped, named_origin

_DOWNLOADS_AT_ONCE = 8


class Pull(NamedTuple):
    folder: str
    changes: dict[str, bytes | None]
    """The new content of each file by its name in the folder, or None to remove it."""
    added: dict[str, str]
    """The origin of each new file."""
    updated: dict[str, str]
    unchanged: int
    not_found: dict[Type, int]
    """How many objects of each type stay without a schema."""
    results: list[Result]

    def apply(self) -> None:
        paths = {f"{self.folder}/{name}": content for name, content in self.changes.items()}
        for path in paths:
            _require_inside(path, self.folder)
        change_files(paths)
        for path in paths:
            with suppress(OSError):  # the folder of a group goes with its last schema
                os.rmdir(os.path.dirname(path))


class _Stored(NamedTuple):
    data: bytes
    entry: CatalogEntry | None
    """None if the file is damaged."""


def plan_pull(path: str, locations: Sequence[str], options: RepositoryOptions) -> Pull:
    """Fetch what the repository around a path needs, and return the changes without making them."""
    named = [named_origin(location) for location in locations]
    root, needs = _needs_of(path, options)
    with_charts = options.build.enable_helm
    outside_charts = set(needs.objects)
    if with_charts:  # a chart's CRDs are stored for the runs that render no chart
        _, plain = _needs_of(path, options.replace(build=options.build.replace(enable_helm=False)))
        outside_charts = set(plain.objects)
        needs.objects, needs.files = needs.objects | plain.objects, needs.files | plain.files
    folder = pulled_folder(root)
    stored, origins = _read_folder(folder), Origins(named, needs, root)
    entries = _fetched(sorted(needs.objects), origins, stored)
    wanted = {pulled_file_name(tag): entry for tag, entry in entries.items() if entry}
    changes: dict[str, bytes | None] = {}
    for tag, entry in entries.items():
        if entry:
            name, data = pulled_file_name(tag), entry.as_pulled_file(tag not in outside_charts)
            changes |= {name: data} if name not in stored or stored[name].data != data else {}
    added = {name: wanted[name].origin for name in changes if name not in stored}
    updated = {name: wanted[name].origin for name in changes if name in stored}
    for name, (_, entry) in stored.items():
        is_out_of_sight = not needs.is_complete or (entry and entry.only_in_charts and not with_charts)
        changes |= {} if name in wanted or is_out_of_sight else {name: None}
    not_found = {tag: needs.objects[tag] for tag, entry in entries.items() if not (entry or is_shipped(tag))}
    unchanged = len(stored.keys() - changes.keys())
    return Pull(folder, changes, added, updated, unchanged, not_found, list(_gaps(needs, origins)))


def _fetched(
    tags: Sequence[Type], origins: Origins, stored: Mapping[str, _Stored]
) -> dict[Type, CatalogEntry | None]:
    earlier = [stored[name].entry if name in stored else None for name in map(pulled_file_name, tags)]
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        return dict(zip(tags, pool.map(origins.find, tags, earlier), strict=True))


def _gaps(needs: Needs, origins: Origins) -> Iterator[Result]:
    for message in sorted({error.message for error in origins.modelines.failures.values()}):
        yield _warning(f"a $schema comment cannot be followed: {message}")
    if not needs.is_complete:
        message = "some units failed to render, so their kinds may be missing, and no schema is removed"
        yield _warning(message, "`krm check` names them")


def _warning(message: str, help: str = "") -> Result:
    return Result("warning", "pull-incomplete", message, help=help)


def _needs_of(path: str, options: RepositoryOptions) -> tuple[str, Needs]:
    # A validator may fail for want of the very schema that is to be pulled.
    options = options.replace(build=options.build.replace(runs_validators=False))
    with repository_around(path, options) as repository:
        repository.given_schemas.catalogs = []  # what was pulled before is to be pulled again
        return repository.root, find_needs(repository)


def _read_folder(folder: str) -> dict[str, _Stored]:
    stored = {}
    for name in sorted(glob.glob(f"*/*{PULLED_SUFFIX}", root_dir=folder)):
        _require_inside(path := f"{folder}/{name}", folder)
        data = read_file(path).data.replace(b"\r\n", b"\n")  # as git may have checked it out
        try:
            stored[name] = _Stored(data, CatalogEntry.from_pulled_file(data, name))
        except InputError:
            stored[name] = _Stored(data, None)
    return stored


def _require_inside(path: str, folder: str) -> None:
    if not is_inside(os.path.realpath(path), os.path.realpath(folder)):
        raise InputError("path-forbidden", f'"{display(path)}" leads outside {display(folder)}')
