"""Find the patch that wrote one of a HelmRelease's `values`, so that a finding names that line."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, Place, Source
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig, maps_at, to_yaml11_data
from krm.kyaml.read.reader import documents_if_yaml
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file

_Node = tuple[Any, Place]


def at_its_patch(result: Result, release: Unit) -> Result:
    """Return the result at the patch that has its value. It stays where none has, or several."""
    at, own = result.at, release.declaration.at
    if not (at and own.source and at.source is own.source and release.parent):
        return result
    field = at.path[len(own.path) :]
    if field[:2] != ("spec", "values"):
        return result
    value = to_yaml11_data(dig(release.declaration.body, *field))
    originals = (body for body, each in documents_if_yaml(own.source) if each.document == own.document)
    written = to_yaml11_data(dig(next(originals, None), *at.path))
    if value is None or written == value:
        return result
    patches = (each for each in _patches_of(release.parent) if _may_patch(each[0], release.declaration))
    found = [each for patch in patches for each in _writes(patch, field)]
    # A variable or another patch may have changed the value since, but a new key still comes from a patch.
    found = [each for each in found if to_yaml11_data(each[0]) == value] or (found if written is None else [])
    return result._replace(at=found[0][1]) if len(found) == 1 else result


def _patches_of(parent: Unit) -> Iterator[_Node]:
    """Yield the documents that a Kustomization has read, and the inline patches in them and in its spec."""
    holders = [(parent.declaration.body.get("spec"), parent.declaration.at.child("spec"))]
    for path in filter(os.path.isfile, sorted(parent.inputs)):
        with suppress(InputError):
            documents = documents_if_yaml(read_file(path))
            holders += documents
            yield from documents
    for holder, at in holders:
        for index, entry in enumerate(maps_at(holder, "patches")):
            if isinstance(text := entry.get("patch"), str):
                yield from documents_if_yaml(Source.embedded(text, at.child("patches", index, "patch")))


def _may_patch(document: Any, release: Resource) -> bool:
    """Return False for another kind, and for a whole release. A patch with a `target` may have any name."""
    if type(document) is list:
        return True
    is_whole = dig(document, "spec", "chart", "spec", "sourceRef") or dig(document, "spec", "chartRef")
    return dig(document, "kind") == release.kind and not is_whole


def _writes(patch: _Node, field: Path) -> Iterator[_Node]:
    """Yield what a strategic merge patch or a JSON patch writes to a field."""
    body, at = patch
    parts: list[tuple[Any, Place, int]] = [(body, at, 0)]
    for index, operation in enumerate(body if type(body) is list else ()):
        steps = str(dig(operation, "path")).split("/")[1:]
        if steps and steps == [str(each) for each in field[: len(steps)]]:
            parts.append((dig(operation, "value"), at.child(index, "value"), len(steps)))
    for node, place, depth in parts:
        if (value := dig(node, *field[depth:])) is not None:
            yield value, place.child(*field[depth:])
