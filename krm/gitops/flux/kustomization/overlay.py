"""The top kustomization of a Flux build: the folder's own or a discovered one, edited by the spec."""

import os
import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence

from krm.base.errors import InputError, PathIgnored, PathMissing
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.artifacts.artifact import Artifact, UnpackedFolder
from krm.gitops.flux.artifacts.ignore import IgnoreRules
from krm.gitops.flux.inline_edits import ImageChange
from krm.gitops.flux.kustomization.discovery import discover, entry_for, require_manifests
from krm.gitops.flux.kustomization.listed_resources import listed_entries, new_entries, require_relative
from krm.gitops.flux.kustomization.spec import Spec
from krm.kyaml.read.reader import read_document
from krm.model.entries import Image, Patch
from krm.model.items.results import Result
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text
from krm.orchestrator.load.kustomization import FILE_NAMES, Kustomization
from krm.orchestrator.load.loader import Loader, kustomization_names
from krm.orchestrator.load.paths import Directory, display
from krm.orchestrator.plan.planner import TopKustomization

Ignores = Callable[[str], bool]


def spec_directory(artifact: Artifact, spec: Spec, *, is_compared: bool = False) -> Directory:
    at = spec.at.child("path")
    try:
        found = artifact.find(artifact.root, Text.written(from_root(spec.path), at))
    except InputError as error:
        if "${" in spec.path:
            error.help = "its parent must substitute the variable; build the cluster's folder with --name"
        elif isinstance(error, PathMissing) and not error.help:
            # A wrong root is wrong on both sides of a comparison, so it explains no new error.
            otherwise = f"spec.path starts at {display(artifact.root)}; --source names another root"
            otherwise = "" if is_compared else otherwise
            error.help = _help_for_a_parent(artifact, from_root(spec.path)) or otherwise
        raise
    if not found.is_directory:
        raise InputError("path-missing", f'spec.path "{spec.path}" is a file, not a folder', at)
    return Directory(found.path)


def _help_for_a_parent(artifact: Artifact, path: str) -> str:
    """Return the help for the first folder on the way to a path that is missing, such as a near name."""
    steps = path.split("/")
    try:
        for end in range(1, len(steps)):
            artifact.find(artifact.root, Text("/".join(steps[:end])))
    except InputError as error:
        return error.help
    return ""


def top_kustomization(
    loader: Loader,
    artifact: Artifact,
    directory: Directory,
    spec: Spec,
    lists_resources: bool,
    results: list[Result],
) -> TopKustomization:
    at = spec.at.child("resources")
    listed = (
        listed_entries(loader, artifact, directory, spec.resources, at, results) if lists_resources else []
    )
    ignores = _cli_ignores(artifact, directory)
    loader.inputs.update(f"{directory.path}/{name}" for name in FILE_NAMES)
    if kustomization_names(directory.path, artifact):
        name = loader.kustomization_name(directory, spec.at.child("path"))
        top = _read_leniently(loader, directory, Text.written(name, spec.at.child("path")), results)
        if not (top.resources or listed):  # Flux's way to keep kustomize from calling the file empty
            top = top.replace(build_metadata=(Text("originAnnotations"),))
        top = top if ignores is _ignores_nothing else _without_ignored(top, directory, ignores)
    else:
        name = FILE_NAMES[0]
        paths = () if listed else discover(loader, artifact, directory.path, ignores, results)
        top = Kustomization(resources=()) if listed else _discovered(loader, directory, spec, paths)
        top.at = spec.at.child("path")
    overwritten = {
        "namespace": spec.target_namespace,
        "name_prefix": spec.name_prefix,
        "name_suffix": spec.name_suffix,
        "build_metadata": spec.build_metadata,
    }
    more = new_entries(loader, directory, (*top.resources, *top.bases), listed) if listed else ()
    top = top.replace(
        resources=(*top.resources, *more),
        components=(*top.components, *_components(loader, directory, spec)),
        patches=(*top.patches, *(Patch(**vars(patch)) for patch in spec.patches)),
        images=_merged_images(top.images, spec.images, replace_whole=loader.options.compat),
        **{field: value for field, value in overwritten.items() if value},
    )
    # Flux writes the file without its empty lists, so one whose entries are all ignored is refused as empty.
    written = Kustomization(**{field: value for field, value in vars(top).items() if value != ()})
    return TopKustomization(written, name, bool(spec.target_namespace))


def _cli_ignores(artifact: Artifact, directory: Directory) -> Ignores:
    """Return the ignore rules of the flux CLI, which reads no `.sourceignore` above its path."""
    if type(artifact) is UnpackedFolder:
        return IgnoreRules(artifact.root, cli_path=directory.path).ignores
    return _ignores_nothing


def _ignores_nothing(path: str) -> bool:
    return False


def _without_ignored(top: Kustomization, directory: Directory, ignores: Ignores) -> Kustomization:
    def present(entries: Sequence[Text]) -> Sequence[Text]:
        paths = ((posixpath.normpath(f"{directory.path}/{entry}"), entry) for entry in entries)
        return tuple(entry for path, entry in paths if not ignores(path + "/" * os.path.isdir(path)))

    return top.replace(
        resources=present(top.resources), components=present(top.components), crds=present(top.crds)
    )


def _read_leniently(loader: Loader, directory: Directory, name: Text, results: list[Result]) -> Kustomization:
    ignored: list[InputError] = []
    top = decode(Kustomization, *read_document(loader.file(directory, name)), ignored)
    results += (
        Result("warning", "field-ignored", f"Flux ignores the {e.message}", e.at, e.help) for e in ignored
    )
    return top


def _discovered(loader: Loader, directory: Directory, spec: Spec, paths: Iterable[str]) -> Kustomization:
    at = spec.at.child("path")
    entries = tuple(entry_for(path, directory, at) for path in paths)
    for entry in entries:
        require_manifests(loader, directory, entry)
    # Flux's placeholder namespace ends up on whatever a component adds.
    return Kustomization(resources=entries, namespace=Text.written("" if entries else "_placeholder", at))


def _components(loader: Loader, directory: Directory, spec: Spec) -> Iterator[Text]:
    for entry in spec.components:
        require_relative(entry, "components")
        try:
            loader.files.find(directory.path, entry)
        except InputError as error:
            loader.inputs.add(posixpath.normpath(f"{directory.path}/{entry}") + "/")
            if not spec.ignore_missing_components or not isinstance(error, PathMissing | PathIgnored):
                raise
        else:
            yield entry


def _merged_images(
    own: Sequence[Image], changes: Sequence[ImageChange], replace_whole: bool
) -> Sequence[Image]:
    images = list(own)
    positions = {image.name: index for index, image in reversed(list(enumerate(images)))}
    for change in changes:
        image = Image(**vars(change))
        index = positions.setdefault(image.name, len(images))
        if index < len(images) and not replace_whole:
            old = images[index]
            version = image if image.new_tag or image.digest else old
            name = image.new_name or old.new_name
            image = old.replace(at=image.at, new_name=name, new_tag=version.new_tag, digest=version.digest)
        images[index : index + 1] = [image]
    return tuple(images)
