"""The Flux Kustomization that a cluster is bootstrapped with, which is the root of its walk."""

import os

from krm.apiserver.flux.shape import GROUP, KIND
from krm.base.errors import InputError
from krm.gitops.core.references.keys import FLUX_SYSTEM, Key
from krm.gitops.core.references.objects import Catalog
from krm.gitops.discovery.declarations import declared_paths, sync_of
from krm.gitops.flux.kustomization.spec import source_key_of
from krm.gitops.flux.source_folders import SourceFolders
from krm.kyaml.scalars import text_of
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside


def is_bootstrapped(folder: str) -> bool:
    return os.path.isfile(f"{folder}/{FLUX_SYSTEM}/gotk-sync.yaml")


def cluster_folder(folder: str, root: str) -> str:
    """Return the cluster that a folder stands for. `flux bootstrap` keeps its manifests one level down."""
    if not is_inside(folder, root):
        message = f"{display(folder)} is outside the source, {display(root)}"
        raise InputError("path-forbidden", message, help="name the root of its repository with --source")
    return os.path.dirname(folder) if os.path.basename(folder) == FLUX_SYSTEM and folder != root else folder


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


class SelfManagedRoot:
    """A root that renders its own declaration, as `flux-system` does, is reconciled as it renders itself."""

    def __init__(self, folders: SourceFolders, *, compat: bool) -> None:
        self._folders = folders
        self._compat = compat
        self._current: Resource | None = None

    def reconciled_as(self, root: Resource, rendered: Catalog) -> Resource:
        current = self._current or root
        same_name = rendered.get(Key.of(current))
        if current.at.source is None:  # assumed so far
            others = rendered.of_kind(KIND).values()
            same_path = (each for each in others if declared_paths(each) == declared_paths(current))
            current = next(same_path, same_name or current)
            if source := source_key_of(current):
                self._folders.own[source] = None
        elif same_name and not self._compat and _is_from_same_file(same_name, current):
            current = same_name
        self._current = current
        return current


def _is_from_same_file(one: Resource, other: Resource) -> bool:
    return bool(one.at.source and other.at.source and one.at.source.data == other.at.source.data)
