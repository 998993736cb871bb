"""Read what a build names: folders, files, manifests and kustomizations. Each is read and parsed once."""

import os
import posixpath
import stat
from typing import NamedTuple

from krm.build.kustomization import FILE_NAMES, Kustomization
from krm.build.options import BuildOptions
from krm.build.paths import Found, display, is_inside, resolve
from krm.kyaml.decoding import decode
from krm.kyaml.errors import InputError, did_you_mean
from krm.kyaml.manifests import read_resources
from krm.kyaml.model import Text
from krm.kyaml.reader import read_documents
from krm.kyaml.resource import Resource
from krm.kyaml.source import Place, Source
from krm.names.history import take_state


class Origin(NamedTuple):
    """Where something lies, as `buildMetadata` tells it: from the top kustomization, or in a repository."""

    path: str = ""
    repo: str = ""
    ref: str = ""

    def joined(self, entry: str) -> "Origin":
        return self._replace(path=posixpath.normpath(f"{self.path or '.'}/{entry}"))


class Directory(NamedTuple):
    path: str  # real
    origin: Origin = Origin()
    clone: str = ""  # for a remote base, the root of its clone


class Manifests:
    """The resources of one file."""

    __slots__ = ("is_shared", "resources")

    def __init__(self, resources: list[Resource], is_shared: bool) -> None:
        self.resources = resources
        self.is_shared = is_shared

    def take(self) -> list[Resource]:
        """Resources to edit. Only a file that is used more than once is copied."""
        return [resource.copy() for resource in self.resources] if self.is_shared else self.resources


class Loader:
    """With `reusable`, one loader can serve many builds."""

    def __init__(self, options: BuildOptions, *, reusable: bool = False) -> None:
        self.options = options
        self.reusable = reusable
        self.sources: dict[str, Source] = {}  # by real path or URL
        self._manifests: dict[Source, Manifests] = {}
        self._kustomizations: dict[str, tuple[Kustomization, str]] = {}

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, *exception: object) -> None:
        """Remove what was fetched."""

    def top_directory(self, argument: str) -> Directory:
        found = resolve(os.getcwd(), Text(argument))
        if not found.is_directory:
            help = f"name its folder: {os.path.dirname(argument) or '.'}"
            raise InputError("kustomization-missing", f'"{argument}" is a file, not a folder', help=help)
        return Directory(found.path)

    def entry(self, parent: Directory, entry: Text) -> Source | Directory:
        """What an entry of `resources:` names."""
        found = self._find(parent, entry)
        if not found.is_directory:
            return self._restricted_file(parent, entry, found.path)
        if entry.startswith("/") or not entry:
            raise InputError(
                "path-forbidden", f'a folder must be given by a relative path, not "{entry}"', entry.at
            )
        return Directory(found.path, parent.origin.joined(entry), parent.clone)

    def file(self, parent: Directory, entry: Text) -> Source:
        found = self.entry(parent, entry)
        if isinstance(found, Directory):
            raise InputError("path-missing", f'"{entry}" is a folder, not a file', entry.at)
        return found

    def manifests(self, source: Source) -> Manifests:
        if source in self._manifests:
            self._manifests[source].is_shared = True
        else:
            self._manifests[source] = Manifests(read_resources(source), self.reusable)
            for resource in self._manifests[source].resources:
                take_state(resource)
        return self._manifests[source]

    def kustomization(self, directory: Directory, at: Place | None) -> tuple[Kustomization, str]:
        """The folder's kustomization and the name of its file. `at` is the entry that names the folder."""
        if directory.path not in self._kustomizations:
            name = self.kustomization_name(directory, at)
            source = self.file(directory, Text.written(name, at) if at else Text(name))
            document, place = next(iter(read_documents(source)), (None, Place(source)))
            self._kustomizations[directory.path] = decode(Kustomization, document, place), name
        return self._kustomizations[directory.path]

    def kustomization_name(self, directory: Directory, at: Place | None) -> str:
        names = kustomization_names(directory.path)
        if len(names) > 1:
            message = f"{display(directory.path)} has both {names[0]} and {names[1]}"
            raise InputError("kustomization-ambiguous", message, at, "keep one")
        if not names:
            listing = os.listdir(directory.path) if os.access(directory.path, os.R_OK) else []
            help = did_you_mean(FILE_NAMES[0], listing, "add one, or name the files in it")
            raise InputError(
                "kustomization-missing", f"{display(directory.path)} has no {FILE_NAMES[0]}", at, help
            )
        return names[0]

    def read(self, path: str, at: Place | None = None) -> Source:
        """A file by its real path, with no restriction."""
        if path not in self.sources:
            name = display(path)
            try:
                # Without O_NONBLOCK, opening a named pipe would wait for ever.
                with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as stream:
                    if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                        raise InputError("path-unreadable", f"{name} is not a regular file", at)
                    self.sources[path] = Source.read(name, stream, at)
            except OSError as error:
                raise InputError("path-unreadable", f"cannot read {name}: {error.strerror}", at) from None
        return self.sources[path]

    def _find(self, parent: Directory, entry: Text) -> Found:
        found = resolve(parent.path, entry)
        limit = parent.clone or self.options.confine_to
        if limit and not is_inside(found.path, limit):
            place = "its repository" if parent.clone else f"the source, {display(limit)}"
            raise InputError("path-forbidden", f'"{entry}" leads outside {place}', entry.at)
        return found

    def _restricted_file(self, parent: Directory, entry: Text, path: str) -> Source:
        if self.options.root_only and not is_inside(path, parent.path):
            message = f'the file "{entry}" is not in or below {display(parent.path)}'
            help = "include its folder as a base, or build with --load-restrictor LoadRestrictionsNone"
            raise InputError("path-forbidden", message, entry.at, help)
        return self.read(path, entry.at)


def kustomization_names(folder: str) -> list[str]:
    return [name for name in FILE_NAMES if os.access(f"{folder}/{name}", os.F_OK)]
