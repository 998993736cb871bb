"""Refuse keys that kustomize cannot print, so that what builds here also builds in Flux or Argo CD.

Wherever kustomize writes a map of strings itself, it leaves the keys unquoted. It then stumbles over
any that reads as a number or a boolean.
"""

from collections.abc import Iterable

from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import in_metadata
from krm.kyaml.model.scalars import parse_plain, text_of
from krm.kyaml.model.source import Place
from krm.resources.annotation_names import BEHAVIOR
from krm.resources.resource import Resource


def require_printable_keys(keys: Iterable[str], at: Place, *path: str) -> None:
    for key in keys:
        if key and not isinstance(parse_plain(key), str):
            message = (
                f'kustomize cannot print the key "{key}" here, since it reads as another type than a string'
            )
            raise InputError(
                "key-not-string", message, at.child(*path, key), "rename it, or write the object by hand"
            )


def require_printable(resource: Resource) -> None:
    """Call once its annotations are text."""
    if annotations := resource.body["metadata"].get("annotations") if resource.name else None:
        require_printable_keys(annotations, resource.at, "metadata", "annotations")
    if BEHAVIOR in resource.marks and resource.kind in ("ConfigMap", "Secret"):
        body = resource.body
        for pairs in (in_metadata(body, "labels"), body.get("data"), body.get("binaryData")):
            if type(pairs) is dict:
                require_printable_keys(map(text_of, pairs), resource.at)
