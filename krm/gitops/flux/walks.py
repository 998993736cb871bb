"""Open the walk over a Flux cluster, over one of its Kustomizations, or over those in some files."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from krm.apiserver.flux.shape import is_flux_kustomization
from krm.base.errors import InputError, did_you_mean
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.references.keys import FLUX_SYSTEM, Key
from krm.gitops.core.references.objects import Catalog, ClusterObjects
from krm.gitops.core.units import NAME_MISSING, Context
from krm.gitops.core.walk import RenderedCluster, Walk
from krm.gitops.discovery.declarations import declarations_at, own_paths
from krm.gitops.discovery.roots import ancestors, source_root
from krm.gitops.flux.bootstrap import SelfManagedRoot, assumed_root, cluster_folder
from krm.gitops.flux.kustomization.spec import source_key_of
from krm.gitops.flux.source_folders import SourceFolders, is_bootstrap_source
from krm.gitops.flux.sources import UNMAPPED, Sources
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside

Follows = Callable[[Resource], bool]


def cluster_walk(context: Context, folder: str, follows: Follows, instance: Resource | None = None) -> Walk:
    """Return the walk from the Kustomization that bootstraps a cluster's folder."""
    folder = cluster_folder(folder, context.repository.root)
    folders = context.shared(SourceFolders)
    _find_source_root(context, folder, [*declarations_at(folder), *filter(None, [instance])])
    root = assumed_root(cluster_folder(folder, folders.root), folders.root, instance)
    if source := source_key_of(root):
        folders.own[source] = None
    managed = SelfManagedRoot(folders, compat=context.options.build.compat)
    return Walk(context, [root], follows, reconciled_as=managed.reconciled_as)


def named_walk(context: Context, folder: str, name: str, follows: Follows) -> Walk:
    """Return the walk from one unit of a cluster, as its parent renders it."""
    cluster = _surveyed(context, folder, lambda declaration: True)
    try:
        root = named([unit.declaration for unit in cluster.units], name, display(folder))
    except InputError as error:
        # What failed may have held it, so that failure is the one to report.
        if not (failed := next((unit for unit in cluster.units if unit.has_failed), None)):
            if unmapped := next((each for each in cluster.unit_results if each.code == UNMAPPED), None):
                error.help += f"\nit may be in what was left out, since {unmapped.message}"
            raise
        root = failed.declaration
    around = _catalog_of(cluster)
    return Walk(context, [root], follows, surroundings=lambda kind: iter([around]))


def files_walk(
    context: Context,
    roots: Sequence[Resource],
    in_files: Sequence[Resource],
    follows: Follows,
    *,
    is_named: bool,
) -> Walk:
    """Return the walk from declarations as they are written. Those that the user names are from here."""
    repository, folders = context.repository, context.shared(SourceFolders)
    cluster = _cluster_around(context.settings.path, repository.root) if is_named else None
    _find_source_root(context, context.settings.path, roots)
    neighbours = Catalog(in_files, any_namespace=True)

    @cache
    def around(folder: str, is_recursive: bool) -> Catalog:
        # With a context of its own, since it may be asked for in the middle of this walk.
        apart = Context(repository, folder, context.observer)
        try:
            return _catalog_of(_surveyed(apart, folder, lambda declaration: is_recursive))
        except InputError:  # it is not what the user asked to build
            return Catalog()

    def surroundings(kind: str) -> Iterator[Catalog]:
        yield neighbours
        if cluster:
            yield around(cluster, False)
            yield around(cluster, True)

    if is_named:
        _adopt_source(context, roots, ClusterObjects(surroundings))
    if len(roots) > 1:
        return Walk(context, roots, follows, surroundings)
    managed = SelfManagedRoot(folders, compat=context.options.build.compat)
    return Walk(context, roots, follows, surroundings, managed.reconciled_as)


def named(declarations: Sequence[Resource], name: str, path: str) -> Resource:
    """Return the declaration called NAME or NAMESPACE/NAME. A Flux Kustomization wins over other kinds."""
    keys = {Key.of(each): each for each in reversed(declarations) if unit_kind(each)}
    matches = [key for key in keys if name in (key.name, key.full_name)]
    matches = [key for key in matches if is_flux_kustomization(keys[key])] or matches
    if len(matches) > 1:
        help = f"give its namespace too: --name {matches[0].full_name}"
        raise InputError(NAME_MISSING, f'several Flux Kustomizations are called "{name}"', help=help)
    if not matches:
        names = sorted({key.name for key in keys})
        help = did_you_mean(name, names, f"it has {', '.join(names[:20])}")
        raise InputError(NAME_MISSING, f'{path} has no Flux Kustomization "{name}"', help=help)
    return keys[matches[0]]


def _find_source_root(context: Context, near: str, declarations: Sequence[Resource]) -> None:
    paths = own_paths(declarations)
    if not context.settings.source_root and (root := source_root(context.repository.root, near, paths)):
        context.shared(SourceFolders).root = root


def _adopt_source(context: Context, roots: Sequence[Resource], objects: ClusterObjects) -> None:
    """Take the source of the roots for this repository. Of several, the bootstrap one or the first."""
    sources = context.shared(Sources)
    keys = [key for key in map(source_key_of, roots) if key]
    if not keys or any(map(is_bootstrap_source, keys)):
        return
    if context.options.source or not sources.folders.is_other_repository(keys[0], objects):
        sources.adopt(keys[0], objects)


def _cluster_around(file: str, root: str) -> str | None:
    """Return the nearest folder above a file that `flux bootstrap` has marked, or else the file's own."""
    own = os.path.dirname(file)
    for folder in ancestors(own):
        if is_inside(folder, root) and os.path.isdir(f"{folder}/{FLUX_SYSTEM}"):
            return folder
    return own if is_inside(own, root) and own != root else None


def _surveyed(context: Context, folder: str, follows: Follows) -> RenderedCluster:
    """Return a cluster that is rendered only to find objects in it, so without its slow units."""
    return cluster_walk(context, folder, follows).run(expands=lambda key: False)


def _catalog_of(cluster: RenderedCluster) -> Catalog:
    return Catalog(each for unit in cluster.units if not unit.destination for each in unit.resources or ())
