"""Refuse keys that kustomize cannot print, so that what builds here also builds in Flux or Argo CD.

Wherever kustomize writes a map of strings itself, it leaves the keys unquoted. It then stumbles over
any that reads as a number or a boolean.
"""

from collections.abc import Iterable

from krm.base.source import Place
from krm.kyaml.nodes import bad_key_error, key_without_quotes
from krm.kyaml.scalars import BadKey
from krm.model.resources.resource import Resource


def require_printable_keys(keys: Iterable[str], at: Place, *path: str) -> None:
    for key in keys:
        if type(written := key_without_quotes(key, at)) is BadKey:
            written.at = at.child(*path, key)
            raise bad_key_error(written)


def require_printable(resource: Resource) -> None:
    """Refuse an annotation key that kustomize cannot print. The annotations must be text by now."""
    if annotations := resource.body["metadata"].get("annotations") if resource.name else None:
        require_printable_keys(annotations, resource.at, "metadata", "annotations")
