"""Open the walk over a Flux cluster, over one of its Kustomizations, or over those in some files."""

import os
from collections.abc import Sequence
from itertools import chain

from krm.apiserver.flux.kind import is_flux_kustomization
from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.core.out_of_reach import paths_upwards
from krm.gitops.core.outlines import Outlines
from krm.gitops.core.references.objects import Catalog, Catalogs, ClusterObjects
from krm.gitops.core.units import Context
from krm.gitops.core.walk import Follows, RenderedCluster, Walk
from krm.gitops.discovery.declarations import declarations_at, own_paths
from krm.gitops.discovery.entry_points import named
from krm.gitops.discovery.manifests import text_in
from krm.gitops.discovery.roots import CLUSTERS_FOLDER, source_root
from krm.gitops.flux.bootstrap import BootstrapRoot, assumed_root, cluster_folder
from krm.gitops.flux.declarations import source_key_of, syncs_a_whole_artifact
from krm.gitops.flux.source_folders import SourceFolders, is_bootstrap_source
from krm.gitops.flux.sources import Sources
from krm.gitops.flux.surroundings import Surroundings
from krm.model.cluster.keys import FLUX_SYSTEM
from krm.model.items.resource_list import ResourceList
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import kustomization_names
from krm.orchestrator.load.paths import ancestors, display, is_inside


def cluster_walk(context: Context, folder: str, follows: Follows, instance: Resource | None = None) -> Walk:
    """Return the walk from the Kustomization that bootstraps a cluster's folder."""
    folder = cluster_folder(folder, context.repository.root)
    folders = context.shared(SourceFolders)
    declarations = [*declarations_at(folder), *filter(None, [instance])]
    if not declarations and not _leads_up_to(context.repository.root, folder):  # they may all be in a base
        files = sorted(Outlines.of(context.repository).at(folder).manifests)
        declarations = [each for file in files for each in declarations_at(file)]
    if not context.settings.source_root and any(map(syncs_a_whole_artifact, declarations)):
        folders.root = folder
    else:
        _find_source_root(context, folder, declarations)
    root = assumed_root(cluster_folder(folder, folders.root), folders.root, instance)
    if source := source_key_of(root):
        folders.own[source] = None
    return Walk(context, [root], follows, reconciled_as=BootstrapRoot(context).reconciled_as)


def _leads_up_to(root: str, folder: str) -> bool:
    """Return whether a kustomization's bases reach so far that no folder below `root` can be its source."""
    folders = [folder]
    for each in folders:
        for name in kustomization_names(each):
            above = (os.path.normpath(f"{each}/{path}") for path in paths_upwards(text_in(f"{each}/{name}")))
            folders += [path for path in above if path not in folders and is_inside(path, root)]
        if os.path.commonpath(folders) == root:
            return True
    return False


def named_walk(context: Context, folder: str, name: str, follows: Follows) -> Walk:
    """Return the walk from one unit of a cluster, as its parent renders it."""
    cluster = _surveyed(context, folder, lambda declaration: True)
    try:
        root = named([unit.declaration for unit in cluster.units], name, display(folder))
    except InputError as error:
        # What failed may have held it, so that failure is the one to report.
        if not (failed := next((unit for unit in cluster.units if unit.has_failed), None)):
            results = (each for unit in cluster.units if unit.resources is None for each in unit.results)
            if unmapped := next((each for each in results if code_named(each.code).out_of_sight), None):
                error.help += f"\nit may be in what was left out, since {unmapped.message}"
            raise
        root = failed.declaration
    around = cluster.catalog()
    return Walk(context, [root], follows, surroundings=lambda key: iter([around]))


def prepare_loose_walk(
    context: Context, roots: Sequence[Resource], neighbours: Catalog, is_named: bool
) -> list[Catalogs]:
    """Find the source of declarations in files. The files that the user names are of this repository."""
    ResourceList(filter(is_flux_kustomization, roots)).require_unique_ids()
    repository = context.repository
    _find_source_root(context, context.settings.path, roots)
    if not is_named:
        return []

    def render(follows: Follows) -> Catalog:
        if not (folder := _cluster_around(context.settings.path, repository.root)):
            return Catalog()
        # With a context of its own, since it may be asked for in the middle of this walk.
        apart = Context(repository, folder, context.observer)
        try:
            return _surveyed(apart, folder, follows).catalog()
        except InputError:  # it is not what the user asked to build
            return Catalog()

    further = Surroundings(repository, render).catalogs
    _adopt_source(context, roots, ClusterObjects(lambda key: chain([neighbours], further(key))))
    return [further]


def _find_source_root(context: Context, near: str, declarations: Sequence[Resource]) -> None:
    if context.settings.source_root:
        return
    paths, top = own_paths(declarations), context.repository.root
    # If no path exists as written, a patch or a variable may complete them all.
    beginnings = [path.partition("/")[0] for path in paths if "/" in path]
    above = near.partition(f"/{CLUSTERS_FOLDER}/")[0]
    if root := source_root(top, near, paths) or source_root(top, above, beginnings):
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
