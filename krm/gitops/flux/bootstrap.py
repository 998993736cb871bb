"""The Flux Kustomization that a cluster is bootstrapped with, which is the root of its walk."""

import os
from contextlib import suppress

from krm.apiserver.flux.kind import GROUP, KIND
from krm.base.errors import InputError
from krm.gitops.core.files.urls import canonical_url
from krm.gitops.core.references.objects import Catalog
from krm.gitops.discovery.declarations import declarations_at
from krm.gitops.discovery.entry_points import SelfManagedRoot
from krm.gitops.flux.declarations import flux_paths, source_key_of, sync_of
from krm.gitops.flux.inline_edits import function_step
from krm.gitops.flux.source_folders import SourceFolders, url_of
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import FLUX_SYSTEM, Key
from krm.model.items.resource_list import ResourceList
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory, display, is_inside
from krm.orchestrator.options import BuildOptions

SYNC_FILE = f"{FLUX_SYSTEM}/gotk-sync.yaml"


def is_bootstrapped(folder: str) -> bool:
    return os.path.isfile(f"{folder}/{SYNC_FILE}")


def cluster_folder(folder: str, root: str) -> str:
    """Return the cluster that a folder stands for. `flux bootstrap` keeps its manifests one level down.

    A folder `flux-system` that syncs only itself, or that `flux bootstrap` has not written, is the cluster.
    """
    if not is_inside(folder, root):
        message = f"{display(folder)} is outside the source, {display(root)}"
        raise InputError("path-forbidden", message, help="name the root of its repository with --source")
    is_inner = os.path.basename(folder) == FLUX_SYSTEM and folder != root
    outer = os.path.dirname(folder) if is_inner else folder
    inner = f"{outer}/{FLUX_SYSTEM}"
    synced = {
        os.path.normpath(f"{root}/{path}") for each in declarations_at(outer) for path in flux_paths(each)
    }
    is_own = inner in synced if is_bootstrapped(outer) else is_inner
    return inner if is_own and (outer not in synced or _leaves_out(outer, inner)) else outer


def _leaves_out(outer: str, inner: str) -> bool:
    """Return whether a folder has a kustomization that lists nothing of an inner folder."""
    with suppress(InputError), Loader(BuildOptions()) as loader:
        k, _ = loader.kustomization(Directory(outer), None)
        return not any(
            is_inside(os.path.normpath(f"{outer}/{each}"), inner) for each in (*k.resources, *k.bases)
        )
    return False


def assumed_root(folder: str, source_root: str, instance: Resource | None) -> Resource:
    """Return what `flux bootstrap`, or else the FluxInstance, would write for a cluster's folder."""
    sync = (instance and sync_of(instance)) or {}
    namespace = Key.of(instance).namespace if instance else FLUX_SYSTEM
    name = text_of(sync.get("name") or namespace)
    spec = {
        "interval": "10m0s",
        "path": f"./{folder[len(source_root) :].lstrip('/')}",
        "prune": True,
        "sourceRef": {"kind": text_of(sync.get("kind") or "GitRepository"), "name": name},
    }
    metadata = {"name": name, "namespace": namespace}
    return Resource({"apiVersion": f"{GROUP}/v1", "kind": KIND, "metadata": metadata, "spec": spec})


class BootstrapRoot(SelfManagedRoot):
    """The root that `flux bootstrap` creates, assumed until the cluster's folder renders its own."""

    _written: Resource | None = None
    """The Kustomization as the assumed root rendered it, without its own variables."""

    def successor_of(self, root: Resource, rendered: Catalog) -> Resource:
        if root.at.source:
            successor = super().successor_of(root, rendered)
            return root if successor is self._written else successor
        same_path = (each for each in rendered.of_kind(KIND).values() if flux_paths(each) == flux_paths(root))
        own = (each for each in same_path if not self._syncs_a_companion(each, root, rendered))
        found = self._written = next(own, rendered.get(Key.of(root)) or root)
        if source := source_key_of(found):
            self.context.shared(SourceFolders).own[source] = None
        return found if found is root else _self_substituted(found)

    def _syncs_a_companion(self, kustomization: Resource, root: Resource, rendered: Catalog) -> bool:
        """Return whether the source is a second repository, laid out alike, beside the bootstrap source."""
        keys = source_key_of(kustomization), source_key_of(root)
        url, own_url = (canonical_url(url_of(key and rendered.get(key))) for key in keys)
        if keys[0] and keys[0] != keys[1] and keys[0].kind != "GitRepository" and flux_paths(root) == [""]:
            return True  # the root of one artifact is not that of another
        is_other = url not in ("", own_url, *self.context.repository.remotes)
        return is_other and keys[1] in map(source_key_of, rendered.of_kind(KIND).values())


def _self_substituted(root: Resource) -> Resource:
    """Return a root as it will most likely render itself, which saves the walk one build of the cluster."""
    variables = dig(root.body, "spec", "postBuild", "substitute")
    if type(variables) is not dict or dig(root.body, "spec", "postBuild", "substituteFrom"):
        return root
    items = ResourceList([root.copy()])
    with suppress(InputError):  # the build reports it
        step = function_step(
            "flux-substitute", root.at, substitute={k: text_of(v) for k, v in variables.items()}
        )
        step.function(items, step.config)
        return next(iter(items))
    return root
