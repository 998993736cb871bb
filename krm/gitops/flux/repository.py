"""What the user's path means within its repository: where to start, and where to look for other objects."""

import os
from collections.abc import Sequence
from contextlib import suppress

from krm.gitops.flux.catalog import Catalog, Find, enter, find_loosely
from krm.gitops.flux.kustomization.renderer import Renderer
from krm.gitops.flux.roots import bootstrap_kustomization, cluster_around, cluster_folder, named, read_objects
from krm.gitops.flux.sources import UNMAPPED, is_bootstrap_source, is_other_repository
from krm.gitops.flux.kustomization.spec import FLUX_SYSTEM, Key, from_root, read_spec
from krm.gitops.flux.walk import Walked, children, walk
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import dig
from krm.kyaml.model.scalars import text_of
from krm.resources.resource import Resource
from krm.schema.flux.shape import is_flux_kustomization
from krm.sdk import ResourceList

_SOURCE_KINDS = ("GitRepository", "OCIRepository", "Bucket")


class Repository:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer = renderer
        self._sources = renderer.sources
        self._name = renderer.options.name
        self._given: Catalog = {}
        for path in reversed(renderer.options.vars_from):
            enter(self._given, read_objects(path))
        self._in_file: Catalog = {}
        self._cluster: str | None = None
        self._catalogs: dict[bool, Catalog] = {}  # of the cluster's own folder, and of all that it leads to

    def roots(self, path: str) -> Sequence[Resource]:
        return [self._root_in_folder(path)] if os.path.isdir(path) else self._roots_in_file(path)

    def find_in(self, rendered: Find) -> Find:
        """Look in `--vars-from`, in what is rendered, in the user's file, and in the cluster around it."""
        return lambda key: (
            find_loosely(self._given, key)
            or rendered(key)
            or find_loosely(self._in_file, key)
            or self._around(key)
        )

    def _roots_in_file(self, path: str) -> Sequence[Resource]:
        objects = read_objects(path)
        if not (roots := list(filter(is_flux_kustomization, objects))):
            help = "name a file that has one, or a cluster's folder; for a kustomization.yaml, use krm build"
            raise InputError("flux-kustomization-missing", f"{path} has no Flux Kustomization", help=help)
        if self._name:
            roots = [named(roots, self._name, path)]
        ResourceList(roots).require_unique_ids()
        self._in_file = enter({}, objects)
        if cluster := cluster_around(path, self._sources.root):
            self._enter(cluster)
        self._adopt_source(roots, self.find_in(self._in_file.get))
        return roots

    def _root_in_folder(self, path: str) -> Resource:
        self._enter(cluster := cluster_folder(os.path.realpath(path), self._sources.root))
        renderings = self._walk_cluster(cluster, recursive=bool(self._name)).renderings
        if not self._name:
            return renderings[0].kustomization
        try:
            return named([each.kustomization for each in renderings], self._name, path)
        except InputError as error:
            for each in renderings:  # what failed may have held it, so that failure is the one to report
                if each.resources is None and any(result.severity == "error" for result in each.results):
                    return each.kustomization
            if unmapped := next((r for each in renderings for r in each.results if r.code == UNMAPPED), None):
                error.help += f"\nit may be in what was left out, since {unmapped.message}"
            raise

    def _enter(self, cluster: str) -> None:
        """A repository that holds a cluster's folder is the source from which that is bootstrapped."""
        self._cluster = cluster
        self._sources.own.update(Key(kind, FLUX_SYSTEM, FLUX_SYSTEM) for kind in _SOURCE_KINDS)

    def _adopt_source(self, roots: Sequence[Resource], find: Find) -> None:
        """The repository is the source of the roots. Of several, it is the bootstrap one or the first."""
        keys = []
        for root in roots:
            with suppress(InputError):  # rendering reports it
                keys.append(read_spec(root).source_ref.key(Key.of(root)))
        for key in list(filter(is_bootstrap_source, keys)) or keys[:1]:
            if self._renderer.options.source or not is_other_repository(key, find):
                self._sources.adopt(key, find)

    def _around(self, key: Key) -> Resource | None:
        if self._cluster is None:
            return None
        if key.kind not in _SOURCE_KINDS:
            return self._catalog(self._cluster, False).get(key) or self._catalog(self._cluster, True).get(key)
        # Every build asks for its source, so only the place where bootstrap puts that is worth rendering.
        is_bootstrapped = is_bootstrap_source(key) and os.path.isdir(f"{self._cluster}/{FLUX_SYSTEM}")
        return self._catalog(self._cluster, False).get(key) if is_bootstrapped else None

    def _catalog(self, cluster: str, recursive: bool) -> Catalog:
        if recursive not in self._catalogs:
            self._catalogs[recursive] = {}
            with suppress(InputError):  # not what the user asked to build
                self._catalogs[recursive] = self._walk_cluster(cluster, recursive).catalog
        return self._catalogs[recursive]

    def _walk_cluster(self, cluster: str, recursive: bool) -> Walked:
        """From the Kustomization in the folder that names the folder, or else from the usual one."""

        def find_in(rendered: Find) -> Find:
            return lambda key: find_loosely(self._given, key) or rendered(key)

        usual = bootstrap_kustomization(cluster, self._sources.root)
        found = children(self._renderer.render(usual, None, self._given.get))
        root = next((each for each in found if _path(each) == _path(usual) != ""), None)
        root = root or next((each for each in found if Key.of(each) == Key.of(usual)), usual)
        self._adopt_source([root], self._given.get)
        return walk(self._renderer, [root], find_in, recursive=recursive)


def _path(kustomization: Resource) -> str:
    return from_root(text_of(dig(kustomization.body, "spec", "path") or ""))
