"""Find the files that a `sourceRef` stands for.

artifact = context.shared(Sources).artifact(key, at, objects)
"""

import os
from collections.abc import Iterator
from contextlib import suppress

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.artifacts.artifact import Artifact, CopiedFiles, PackedFolder, UnpackedFolder
from krm.gitops.flux.artifacts.generator import Generator, OutputArtifact, artifacts_by_name, copy_files
from krm.gitops.flux.source_folders import SourceFolders, is_bootstrap_source
from krm.kyaml.nodes import dig, maps_at, text_at
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text

UNMAPPED = "flux-source-unmapped"


class Sources:
    def __init__(self, context: Context) -> None:
        self.folders = context.shared(SourceFolders)
        self._repository = context.repository
        self._compat = context.options.build.compat
        self._generators: dict[Resource, Generator] = {}
        self._artifact_names: dict[object, dict[str, OutputArtifact]] = {}
        self._open: list[Key] = []  # against sources that include each other

    def adopt(self, key: Key, objects: ClusterObjects) -> None:
        """Take `key`, or the one source that it is copied from, for the repository's own."""
        if key.kind != "ExternalArtifact":
            self.folders.own[key] = None
            return
        for _, generator in self._generators_in(key.namespace, objects):
            if any(each.name == key.name for each in generator.artifacts) or generator.path_pattern:
                keys = [source.key(key) for source in generator.sources]
                self.folders.own |= {
                    each: None for each in keys if len(keys) == 1 or is_bootstrap_source(each)
                }

    def artifact(self, key: Key, at: Place, objects: ClusterObjects) -> Artifact:
        """Return the files of a source, or raise InputError: `UNMAPPED` if it is not available."""
        if key in self._open:
            raise InputError("field-value", f"the source {key} is made from itself", at)
        self._open.append(key)
        try:
            if folder := self.folders.folder(key, objects):
                return self._packed(folder, objects.get(key), objects)
            if key.kind == "ExternalArtifact" and (generated := self._generated(key, objects)):
                return generated
        finally:
            self._open.pop()
        help = f"check it out, and pass --local-sources {key}=DIR"
        if revision := self.folders.unfetched.get(key):
            message = f'git does not know the revision "{revision}" of the source {key} here'
            raise InputError(UNMAPPED, message, at, f"fetch it; or {help}")
        raise InputError(UNMAPPED, f"no folder is known for the source {key}", at, help)

    def generated_names(self, namespace: str, objects: ClusterObjects) -> list[str] | None:
        """Return the ExternalArtifacts that ArtifactGenerators make, or None if they cannot all be known."""
        try:
            generators = self._generators_in(namespace, objects)
            return [name for found, each in generators for name in self._artifacts_of(found, each, objects)]
        except InputError:
            return None

    def _packed(self, folder: str, source: Resource | None, objects: ClusterObjects) -> Artifact:
        if self._compat:
            return self._repository.shared((UnpackedFolder, folder), lambda: UnpackedFolder(folder))
        spec = source.body.get("spec") if source else None
        ignore, listed = text_at(spec, "ignore"), dig(spec, "sparseCheckout")
        sparse = tuple(from_root(text_of(each)) for each in listed) if type(listed) is list else ()
        disk = self.folders.pinned.get(folder) or self._repository.files_in(folder)
        packed = self._repository.shared(
            (PackedFolder, disk, folder, ignore, sparse), lambda: PackedFolder(folder, ignore, sparse, disk)
        )
        return self._with_includes(packed, source, objects) if source and dig(spec, "include") else packed

    def _with_includes(self, own: PackedFolder, source: Resource, objects: ClusterObjects) -> Artifact:
        included: list[tuple[Artifact, Text, str]] = []
        unknown: dict[str, InputError] = {}
        for index, entry in enumerate(maps_at(source.body, "spec", "include")):
            at, name = source.at.child("spec", "include", index), text_of(dig(entry, "repository", "name"))
            to = from_root(text_of(entry.get("toPath") or name))
            try:
                artifact = self.artifact(Key.of(source)._replace(name=name), at, objects)
                included.append((artifact, Text.written(from_root(text_at(entry, "fromPath")), at), to))
            except InputError as error:
                unknown[to] = error

        def copied() -> CopiedFiles:
            files = {os.path.relpath(file, own.root): file for file in own.files_below(own.root)}
            for artifact, from_path, to in included:
                start = artifact.find(artifact.root, from_path)
                for file in artifact.files_below(start.path) if start.is_directory else [start.path]:
                    target = from_root(f"{to}/{file[len(start.path) :]}")
                    if not own.ignore_rules.ignores(f"{own.root}/{target}"):
                        files[target] = artifact.on_disk(file)
            origins = [f"{own.root}/", *(f"{each.root}/" for each, _, _ in included)]
            return CopiedFiles(own.root, files, origins, own.disk, unknown)

        return self._repository.shared((own, *included, *unknown), copied)

    def _generated(self, key: Key, objects: ClusterObjects) -> Artifact | None:
        for found, generator in self._generators_in(key.namespace, objects):
            if artifact := self._artifacts_of(found, generator, objects).get(key.name):
                break
        else:
            return None
        root = os.path.join(self._repository.root, "@" + key.name.replace("/", "_"))
        sources = _AliasedSources(self, found, generator, objects)
        identity = key, repr(artifact), sources.identity
        return self._repository.shared(
            identity, lambda: copy_files(artifact, root, sources.find, self._repository.files)
        )

    def _artifacts_of(
        self, found: Resource, generator: Generator, objects: ClusterObjects
    ) -> dict[str, OutputArtifact]:
        sources = _AliasedSources(self, found, generator, objects)
        identity = found, generator.path_pattern and sources.identity
        if identity not in self._artifact_names:
            self._artifact_names[identity] = artifacts_by_name(generator, sources.find)
        return self._artifact_names[identity]

    def _generators_in(self, namespace: str, objects: ClusterObjects) -> Iterator[tuple[Resource, Generator]]:
        for found in objects.of_kind("ArtifactGenerator"):
            if Key.of(found).namespace != namespace:
                continue
            if found not in self._generators:
                spec, at = found.body.get("spec"), found.at.child("spec")
                self._generators[found] = decode(Generator, spec, at, ignored=[])
            yield found, self._generators[found]


class _AliasedSources:
    """The sources of one ArtifactGenerator."""

    def __init__(
        self, sources: Sources, found: Resource, generator: Generator, objects: ClusterObjects
    ) -> None:
        self._sources = sources
        self._keys = {each.alias: each.key(Key.of(found)) for each in generator.sources}
        self._objects = objects
        self._at = found.at

    def find(self, alias: str, entry: Text) -> Artifact:
        if alias not in self._keys:
            raise InputError("field-value", f'no source has the alias "{alias}"', entry.at)
        return self._sources.artifact(self._keys[alias], entry.at, self._objects)

    @property
    def identity(self) -> tuple[Artifact | None, ...]:
        """The available artifacts, which decide what is copied."""
        found: dict[str, Artifact] = {}
        for alias, key in self._keys.items():
            with suppress(InputError):
                found[alias] = self._sources.artifact(key, self._at, self._objects)
        return tuple(map(found.get, self._keys))
