"""Read from the files alone, before anything is rendered, which units they declare and for which folders."""

import os
import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress

from krm.apiserver.flux.shape import is_flux_kustomization
from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.argocd.outline import fixed_part, set_patterns
from krm.gitops.core.references.keys import FLUX_SYSTEM
from krm.kyaml.nodes import dig, maps_at
from krm.kyaml.read.reader import read_documents
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import read_file

_GROUPS = r"kustomize\.toolkit\.fluxcd\.io|fluxcd\.controlplane\.io|argoproj\.io"
# A FluxInstance is often written as the values of the chart that makes one.
_MENTION = re.compile(rf"""apiVersion["']?\s*:\s*["']?({_GROUPS})/|flux-instance""")


def declarations_in(source: Source) -> list[Resource]:
    """Return the objects that lead to folders. Only a file that mentions one and is no template can fail."""
    try:
        text = source.text
    except InputError:
        if _MENTION.search(source.data.decode(errors="replace")):
            raise
        return []
    if not _MENTION.search(text):
        return []
    try:
        pending = read_documents(source)
    except InputError:
        if "{{" in text:
            return []
        raise
    found = []
    for body, at in pending:
        if type(body) is dict and type(body.get("items")) is list:
            pending += ((item, at.child("items", index)) for index, item in enumerate(body["items"]))
        elif type(body) is dict:
            found.append(Resource(body, at))
    return [each for each in found if is_flux_declaration(each) or is_application(each) or sync_of(each)]


def is_flux_declaration(resource: Resource) -> bool:
    is_resource_set = (resource.group, resource.kind) == ("fluxcd.controlplane.io", "ResourceSet")
    return is_resource_set or is_flux_kustomization(resource)


def is_application(resource: Resource) -> bool:
    return resource.group == "argoproj.io" and resource.kind in ("Application", "ApplicationSet")


def sync_of(resource: Resource) -> dict[str, object] | None:
    """Return the `sync` of a FluxInstance, or of the HelmRelease that installs one."""
    sync = None
    if (resource.group, resource.kind) == ("fluxcd.controlplane.io", "FluxInstance"):
        sync = dig(resource.body, "spec", "sync")
    elif (resource.group, resource.kind) == ("helm.toolkit.fluxcd.io", "HelmRelease"):
        sync = dig(resource.body, "spec", "values", "instance", "sync")
    return sync if type(sync) is dict and sync.get("url") else None


def declared_paths(declaration: Resource) -> list[str]:
    """Return the folders that an object names, from the root of its source."""
    spec = declaration.body.get("spec")
    holders = [sync_of(declaration) or spec, dig(spec, "source"), *maps_at(spec, "sources")]
    holders += (
        each.get("spec") for each in maps_at(spec, "resources") if each.get("kind") == "Kustomization"
    )
    paths = [dig(holder, "path") for holder in holders]
    return [from_root(path) for path in paths if isinstance(path, str) and not re.search(r"\${|<<|\0", path)]


def own_paths(declarations: Sequence[Resource]) -> list[str]:
    """Return the declared paths that tell best where the repository's own source starts."""
    sources = [(each, dig(each.body, "spec", "sourceRef")) for each in declarations]
    direct = [(each, source) for each, source in sources if dig(source, "kind") != "ExternalArtifact"]
    bootstrap = [each for each, source in direct if dig(source, "name") in (None, FLUX_SYSTEM)]
    chosen = bootstrap or [each for each, _ in direct]
    generated = [fixed_part(pattern) for each in chosen for pattern in set_patterns(each)]
    return [path for each in chosen for path in declared_paths(each)] + generated


def declarations_at(path: str) -> list[Resource]:
    """Return those of a file, or of the files in a folder and in its `flux-system`."""
    files = [path]
    for folder in (path, f"{path}/{FLUX_SYSTEM}"):
        with suppress(OSError):
            files += (f"{folder}/{name}" for name in os.listdir(folder) if name.endswith((".yaml", ".yml")))
    found: list[Resource] = []
    for file in filter(os.path.isfile, files):
        with suppress(InputError):
            found += declarations_in(read_file(file))
    return found


def from_root(path: str) -> str:
    """Return a path as a controller reads it: from the root of its source, whatever "/" or ".." leads it."""
    return posixpath.normpath(f"/{path}").lstrip("/")
