"""Where a walk starts: the Flux Kustomizations in a file, or the one that bootstraps a cluster's folder."""

import os
import sys
from collections.abc import Sequence

from krm.gitops.flux.kustomization.spec import FLUX_SYSTEM, Key
from krm.kyaml.model.errors import InputError, did_you_mean
from krm.kyaml.model.nodes import dig
from krm.kyaml.model.source import Source
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.load.paths import display, is_inside
from krm.resources.manifests import resources_from
from krm.resources.resource import Resource
from krm.schema.flux.shape import GROUP, KIND


def read_objects(path: str) -> list[Resource]:
    """The objects in a file that the user names. It may be a pipe, and may hold other documents too."""
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as stream:
            documents = read_documents(Source.read("<stdin>" if path == "-" else path, stream))
    except OSError as error:
        raise InputError("path-missing", f'cannot read "{path}": {error.strerror}') from None
    return resources_from((body, at) for body, at in documents if _is_object(body))


def _is_object(body: object) -> bool:
    return bool(dig(body, "kind") and (dig(body, "metadata", "name") or dig(body, "items")))


def named(kustomizations: Sequence[Resource], name: str, path: str) -> Resource:
    keys = {Key.of(each): each for each in reversed(kustomizations)}
    matches = [key for key in keys if name in (key.name, f"{key.namespace}/{key.name}")]
    if len(matches) > 1:
        help = f"give its namespace too: --name {matches[0].namespace}/{name}"
        raise InputError(
            "flux-kustomization-missing", f'several Flux Kustomizations are called "{name}"', help=help
        )
    if not matches:
        names = sorted(key.name for key in keys)
        help = did_you_mean(name, names, f"it has {', '.join(names[:20])}")
        raise InputError(
            "flux-kustomization-missing", f'{path} has no Flux Kustomization "{name}"', help=help
        )
    return keys[matches[0]]


def cluster_folder(folder: str, root: str) -> str:
    """`flux bootstrap` keeps its own manifests in a folder within the cluster's."""
    if not is_inside(folder, root):
        message = f"{display(folder)} is outside the source, {display(root)}"
        raise InputError("path-forbidden", message, help="name the root of its repository with --source")
    return os.path.dirname(folder) if os.path.basename(folder) == FLUX_SYSTEM and folder != root else folder


def cluster_around(file: str, root: str) -> str | None:
    """The nearest folder above `file` that `flux bootstrap` has marked, or else the file's own."""
    folder = own = os.path.dirname(os.path.realpath(file))
    while is_inside(folder, root) and folder != "/":
        if os.path.isdir(f"{folder}/{FLUX_SYSTEM}"):
            return folder
        folder = os.path.dirname(folder)
    return own if is_inside(own, root) and own != root else None


def bootstrap_kustomization(folder: str, root: str) -> Resource:
    """What `flux bootstrap` would write for this folder."""
    spec = {
        "interval": "10m0s",
        "path": f"./{folder[len(root) :].lstrip('/')}",
        "prune": True,
        "sourceRef": {"kind": "GitRepository", "name": FLUX_SYSTEM},
    }
    metadata = {"name": FLUX_SYSTEM, "namespace": FLUX_SYSTEM}
    return Resource({"apiVersion": f"{GROUP}/v1", "kind": KIND, "metadata": metadata, "spec": spec})
