"""Tell from the files alone what is Flux's: its objects, the folders of clusters, the repository's root."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.kustomization.spec import FLUX_SYSTEM, Key, from_root, read_spec
from krm.kyaml.model.errors import InputError
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.load.loader import Loader, kustomization_names
from krm.orchestrator.options import BuildOptions
from krm.resources.resource import Resource
from krm.schema.flux.shape import GROUP, is_flux_kustomization

_API_VERSION = rf"""apiVersion["']?\s*:\s*["']?{re.escape(GROUP)}/"""
_CLUSTERS = "clusters"


class Pointer(NamedTuple):
    """What a Flux Kustomization asks to have built. It is cheap to send between processes."""

    file: str
    origin: tuple[object, ...]
    name: str
    source: Key | None
    path: str

    @classmethod
    def of(cls, kustomization: Resource) -> "Pointer":
        at, key = kustomization.at, Key.of(kustomization)
        file = os.path.realpath(at.source.name) if at.source else ""
        pointer = cls(file, (file, at.document, at.path), f"{key.namespace}/{key.name}", None, "")
        with suppress(InputError):  # validation reports it
            spec = read_spec(kustomization)
            return pointer._replace(source=spec.source_ref.key(key), path=from_root(spec.path))
        return pointer

    def leads_into(self, root: str) -> bool:
        return bool(self.path) and os.path.isdir(os.path.join(root, self.path))


def flux_objects_in(path: str) -> list[Resource]:
    """Only a file that speaks of a Flux Kustomization, and is no template, can raise an error."""
    try:
        source = Loader(BuildOptions()).read(path)
        if not re.search(_API_VERSION, source.text):
            return []
    except InputError:
        return []
    try:
        pending = read_documents(source)
    except InputError:
        if "{{" in source.text:
            return []
        raise
    found = []
    for body, at in pending:
        if type(body) is dict and type(body.get("items")) is list:
            pending += ((item, at.child("items", index)) for index, item in enumerate(body["items"]))
        elif type(body) is dict:
            found.append(Resource(body, at))
    return list(filter(is_flux_kustomization, found))


def pointers_in(path: str) -> list[Pointer]:
    """Those of a file, or of the files directly in a folder."""
    pointers: list[Pointer] = []
    with suppress(OSError):
        names = sorted(os.listdir(path)) if os.path.isdir(path) else None
        files = [path] if names is None else [f"{path}/{n}" for n in names if n.endswith((".yaml", ".yml"))]
        for file in files:
            with suppress(InputError):
                pointers += map(Pointer.of, flux_objects_in(os.path.realpath(file)))
    return pointers


def is_bootstrapped(folder: str) -> bool:
    return os.path.isfile(f"{folder}/{FLUX_SYSTEM}/gotk-sync.yaml")


def is_in_clusters(folder: str) -> bool:
    return os.path.basename(os.path.dirname(folder)) == _CLUSTERS


def is_cluster(folder: str) -> bool:
    """`flux bootstrap` has marked it, or it is a folder of loose Flux objects in `clusters`."""
    return is_bootstrapped(folder) or (
        is_in_clusters(folder) and not kustomization_names(folder) and bool(pointers_in(folder))
    )


def repository_root(path: str, pointers: Iterable[Pointer]) -> str:
    """Outside git, the root is where `clusters` lies, or else from where the objects' paths make sense."""
    folders = list(ancestors(os.path.realpath(path)))
    guesses = (
        (folder for folder in folders if os.path.exists(f"{folder}/.git")),
        (os.path.dirname(folder) for folder in folders if os.path.basename(folder) == _CLUSTERS),
        (folder for pointer in pointers for folder in folders if pointer.leads_into(folder)),
    )
    return next((folder for guess in guesses for folder in guess), os.getcwd())


def own_sources(pointers: Iterable[Pointer], root: str) -> set[str]:
    """A source is taken to be this repository if at least half of the paths asked of it are here."""
    votes: Counter[str] = Counter()
    for pointer in pointers:
        if pointer.source and pointer.source.kind != "ExternalArtifact" and pointer.path:
            votes[str(pointer.source)] += 1 if pointer.leads_into(root) else -1
    return {source for source, vote in votes.items() if vote >= 0}


def rooted(options: FluxOptions, root: str, own: Iterable[str]) -> FluxOptions:
    """What the user has mapped wins."""
    return options.replace(source=root, local_sources=dict.fromkeys(own, root) | dict(options.local_sources))


def ancestors(path: str) -> Iterator[str]:
    """From the path itself upwards, without the root of the file system."""
    while path != os.path.dirname(path):
        yield path
        path = os.path.dirname(path)
