"""Turn `vars` into `replacements`, and each `$(NAME)` in the files into `NAME_PLACEHOLDER`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.edit.changes.patches import TARGET_FIELDS
from krm.edit.file.fields import Fields, without_empty
from krm.edit.file.kustomization_file import KustomizationFile
from krm.kyaml.nodes import Map, dig, leaves
from krm.kyaml.read.reader import read_documents
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.loader import kustomization_names


def convert_vars(file: KustomizationFile) -> None:
    # By real path, the entry of `patches` that names the file, or None for a resource.
    patches = dict(_searched_files(file, file, set()))
    sources = {path: read_file(path) for path in patches if os.path.isfile(path)}
    replacements = []
    for variable in file.children("vars"):
        name = variable.text("name")
        reference, targets = f"$({name})", list[Map]()
        for path, source in sources.items():
            if reference in source.text:
                targets += _targets(source, reference, patches[path])
                content = source.encoded(source.text.replace(reference, f"{name}_PLACEHOLDER"))
                sources[path], file.other_files[path] = Source(source.name, content), content
        replacements.append(without_empty({"source": _source(variable), "targets": targets}))
    file.move("vars", "replacements", replacements)


def _searched_files(
    top: KustomizationFile, current: KustomizationFile, seen: set[str]
) -> Iterator[tuple[str, Fields | None]]:
    """Yield the files in which kustomize looks for a variable. It misses most bases of bases."""
    seen.add(current.folder)
    for entry in current.texts("resources"):
        if "\0" in entry:
            continue
        path = os.path.realpath(os.path.join(current.folder, entry))
        yield path, None
        is_found = path == os.path.realpath(os.path.join(top.folder, entry))
        if is_found and path not in seen and kustomization_names(path):
            yield from _searched_files(top, KustomizationFile.in_folder(path), seen)
    for patch in current.children("patches"):
        with suppress(ValueError):  # a NUL in the path
            yield os.path.realpath(os.path.join(current.folder, patch.text("path"))), patch


def _source(variable: Fields) -> Map:
    reference = variable.child("objref")
    group, _, version = reference.text("apiVersion").rpartition("/")
    names = {name: reference.text(name) for name in ("kind", "name", "namespace")}
    field_path = variable.child("fieldref").text("fieldPath")
    return without_empty({"group": group, "version": version, **names, "fieldPath": field_path})


def _targets(source: Source, reference: str, patch: Fields | None) -> Iterator[Map]:
    for body, at in _objects(source):
        for path, value in leaves(body):
            if not isinstance(value, str) or reference not in value:
                continue
            if type(body) is not dict:
                message = f"{reference} is in a JSON patch, where no replacement can reach it"
                raise InputError("var-unconvertible", message, at.child(*path), "use a strategic merge patch")
            steps = (f"[{step}]" if "." in str(step) else str(step) for step in path)
            yield without_empty(
                {
                    "select": _selector(Resource(body, at), patch),
                    "fieldPaths": [".".join(steps)],
                    "options": _options(value, reference, at.child(*path)),
                }
            )


def _objects(source: Source) -> list[tuple[Any, Place]]:
    documents = read_documents(source)
    if len(documents) == 1:
        body, at = documents[0]
        if dig(body, "kind") in ("List", "ResourceList") and type(items := body.get("items")) is list:
            return [(item, at.child("items", index)) for index, item in enumerate(items)]
    return documents


def _selector(resource: Resource, patch: Fields | None) -> Map:
    own = {name: getattr(resource, name) for name in ("group", "version", "kind", "name", "namespace")}
    if patch is None or patch.get("target") is None:
        return without_empty(own)
    options = patch.child("options")
    renamed = [name for name in ("name", "kind") if options.flag(f"allow{name}Change")]
    if len(renamed) == 2:
        return without_empty(own)
    selector = {name: patch.child("target").text(name) for name in TARGET_FIELDS}
    return without_empty(selector | without_empty({name: own[name] for name in (*renamed, "namespace")}))


def _options(value: str, reference: str, at: Place) -> Map:
    """Return how a replacement finds the reference within the value."""
    before, _, after = value.partition(reference)
    if not before:
        return without_empty({"delimiter": after[:1]})
    delimiter = before[-1]
    pieces = value.split(delimiter)
    if not after:
        return {"delimiter": delimiter, "index": len(pieces) - 1}
    if after[0] != delimiter or reference not in pieces:
        message = f"{reference} does not stand between two equal delimiters, which a replacement needs"
        raise InputError("var-unconvertible", message, at, "give it a field of its own, such as an env entry")
    return {"delimiter": delimiter, "index": pieces.index(reference)}
