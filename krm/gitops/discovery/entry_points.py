"""A place where rendering starts, and the walk that starts there.

cluster = open_walk(repository, start).run()
"""

import os
from typing import Literal, NamedTuple

from krm.apiserver.flux.shape import is_flux_kustomization
from krm.base.errors import InputError
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.references.objects import read_objects
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import NAME_MISSING, Context
from krm.gitops.core.walk import Walk
from krm.gitops.discovery.declarations import declarations_at, is_application, is_flux_declaration
from krm.gitops.flux.walks import Follows, cluster_walk, files_walk, named, named_walk
from krm.gitops.plain import plain_declaration
from krm.model.items.resource_list import ResourceList
from krm.model.resources.manifests import require_identity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display
from krm.orchestrator.run.pipeline import Observer


class EntryPoint(NamedTuple):
    name: str
    """Its path from the root of the repository."""
    path: str
    """A real file or folder. For what the user names, it may also be a URL, a pipe or "-"."""
    role: Literal["cluster", "units", "kustomization", "part"]
    """A part is a kustomization that is built alone, without the units that it declares."""
    reason: str = ""
    """Why it is taken for a cluster."""
    files: tuple[str, ...] = ()
    """The files whose declarations are the roots, unless the folder itself is built."""
    instance: Resource | None = None
    """The FluxInstance that syncs the folder."""
    is_named: bool = False
    """The user has asked for this very path."""
    focus: tuple[str, ...] = ()
    """For a cluster that is rendered only for its units in some paths: those paths."""
    is_deployed: bool = True
    """False for a kustomization that none of the repository's clusters uses."""


def open_walk(
    repository: Repository,
    entry: EntryPoint,
    observer: Observer | None = None,
    *,
    recursive: bool | None = None,
) -> Walk:
    """Return the walk. By default it follows every unit, unless `--name` picks one and `-r` is not given."""
    context, options = Context(repository, entry.path, observer), repository.options
    name = options.name if entry.is_named else ""
    if recursive is None:
        recursive = options.recursive or not name

    def follows(declaration: Resource) -> bool:
        if entry.is_named and entry.role == "kustomization" and is_flux_kustomization(declaration):
            return False
        kind = unit_kind(declaration)
        if entry.role == "part":
            return False
        return recursive or bool(kind and kind.expands_in_place)

    return walk_from(context, entry, name, follows, recursive)


def walk_from(context: Context, entry: EntryPoint, name: str, follows: Follows, recursive: bool) -> Walk:
    context.is_whole_cluster = entry.role == "cluster" and recursive and not name
    if entry.files:
        return _walk_from_files(context, entry, name, follows)
    if entry.role in ("kustomization", "part"):
        return Walk(context, [plain_declaration(entry.path, context.repository)], follows)
    if name:
        return named_walk(context, entry.path, name, follows)
    return cluster_walk(context, entry.path, follows, entry.instance)


def _walk_from_files(context: Context, entry: EntryPoint, name: str, follows: Follows) -> Walk:
    shown = [display(file) if os.path.isabs(file) else file for file in entry.files]
    objects = [each for file in shown for each in read_objects(file)]
    roots = [each for each in objects if is_flux_declaration(each) or is_application(each)]
    for declaration in (each for file in shown if os.path.isfile(file) for each in declarations_at(file)):
        require_identity(declaration)  # `read_objects` passes over what has no name
    if not (roots := roots or [each for each in objects if unit_kind(each)]):
        help = "name a file that has one, or a cluster's folder; for a kustomization.yaml, use krm build"
        raise InputError(NAME_MISSING, f"{shown[0]} has no Flux Kustomization", help=help)
    if name:
        roots = [named(roots, name, shown[0])]
    ResourceList(filter(is_flux_kustomization, roots)).require_unique_ids()
    return files_walk(context, roots, objects, follows, is_named=entry.is_named)
