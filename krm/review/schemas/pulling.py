"""Bring `.krm/schemas` in line with the types that a repository renders. It changes wholly or not at all."""

import glob
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from krm.apiserver.catalogs.catalog import Catalog, pulled_file_name
from krm.apiserver.catalogs.entries import PULLED_SUFFIX, CatalogEntry
from krm.apiserver.custom_kinds import shipped_kinds
from krm.base.errors import InputError
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.model.items.results import Result
from krm.model.schema.types import Type
from krm.orchestrator.emit.transaction import change_files
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.given_schemas import pulled_folder
from krm.orchestrator.load.paths import display, is_inside
from krm.review.schemas import origins
from krm.review.schemas.needs import Needs, find_needs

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
    named = [origins.named_origin(location) for location in locations]
    root, needs = _needs_of(path, options)
    outside_charts = needs.objects.keys()
    if options.build.enable_helm:  # a chart's CRDs are stored for the runs that render no chart
        plain = _needs_of(path, options.replace(build=options.build.replace(enable_helm=False)))[1]
        outside_charts = plain.objects.keys()
        needs.objects, needs.files = needs.objects | plain.objects, needs.files | plain.files
    folder = pulled_folder(root)
    stored = _read_folder(folder)
    modelines = origins.Modelines(root, needs.files)
    public = Catalog(origins.PUBLIC_CATALOG, is_public=True)

    def fetch(tag: Type) -> CatalogEntry | None:
        old = stored.get(pulled_file_name(tag), _Stored(b"", None)).entry
        if "/".join(tag) in shipped_kinds():  # only the cluster's own CRD is better than the shipped one
            return next((entry for find in named if (entry := find(tag)) and entry.crd), old)
        if named:
            return next(filter(None, (find(tag) for find in named)), old)
        # Neither a CRD nor a site that is down for now gives way to a catalog.
        entry = origins.from_crds(needs.crds)(tag) or (old if old and old.crd else modelines.find(tag))
        return entry or (old if tag in modelines.failures else None) or public.find(tag) or old

    tags = sorted(needs.objects)
    with ThreadPoolExecutor(_DOWNLOADS_AT_ONCE) as pool:
        entries = dict(zip(tags, pool.map(fetch, tags), strict=True))
    wanted = {}
    for tag, entry in entries.items():
        if entry:
            entry.only_in_charts = tag not in outside_charts
            wanted[pulled_file_name(tag)] = entry
    changes: dict[str, bytes | None] = {
        name: data
        for name, entry in wanted.items()
        if (data := entry.as_pulled_file()) != (name in stored and stored[name].data)
    }
    added = {name: wanted[name].origin for name in changes if name not in stored}
    updated = {name: wanted[name].origin for name in changes if name in stored}
    for name, (_, entry) in stored.items():
        is_out_of_sight = entry and entry.only_in_charts and not options.build.enable_helm
        if name not in wanted and needs.is_complete and not is_out_of_sight:
            changes[name] = None
    not_found = {
        tag: needs.objects[tag] for tag in tags if not entries[tag] and "/".join(tag) not in shipped_kinds()
    }
    results = [
        _warning(f"a $schema comment cannot be followed: {each.message}")
        for each in modelines.failures.values()
    ]
    if not needs.is_complete:
        message = "some units failed to render, so their kinds may be missing, and no schema is removed"
        results.append(_warning(message, "`krm check` names them"))
    unchanged = len(stored.keys() - changes.keys())
    return Pull(folder, changes, added, updated, unchanged, not_found, results)


def _warning(message: str, help: str = "") -> Result:
    return Result("warning", "pull-incomplete", message, help=help, cause=message)


def _needs_of(path: str, options: RepositoryOptions) -> tuple[str, Needs]:
    with Repository.around(path, options) as repository:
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
