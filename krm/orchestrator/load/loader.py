"""Read what a build names: folders, files, manifests and kustomizations. Each is read and parsed once."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.base.suggestion import Suggestion, nearest
from krm.kyaml.nodes import holds_a_place
from krm.kyaml.read.reader import read_document
from krm.model.names.history import take_state
from krm.model.resources.manifests import read_resources
from krm.model.resources.resource import Resource
from krm.model.typed.decoding import decode
from krm.model.typed.model import Text, WithheldUrl
from krm.orchestrator.load.files import WORK_TREE, Files, read_file
from krm.orchestrator.load.kustomization import FILE_NAMES, Kustomization
from krm.orchestrator.load.paths import Directory, Found, Origin, display, is_inside, real_path, resolve
from krm.orchestrator.options import BuildOptions

if TYPE_CHECKING:
    from tempfile import TemporaryDirectory

    from krm.orchestrator.load.remote.remotes import Remotes

_LARGE_BYTES = 32 * 1024


class Manifests:
    """The resources of one file."""

    def __init__(self, source: Source, is_shared: bool) -> None:
        self.dropped: list[Resource] = []
        self.resources: list[Resource]
        self.is_shared = is_shared
        self._is_used = False
        first = _first_with(source.data) if is_shared and len(source.data) > _LARGE_BYTES else []
        if first and first[0]._serves_copies:
            self.resources = [each.copy(only_metadata=True) for each in first[0].resources]
            for each in self.resources:
                each.at = Place(source, each.at.document, each.at.path)
            return
        self.resources = read_resources(source, self.dropped)
        for resource in self.resources:
            take_state(resource)
        first[:] = [self]

    @cached_property
    def _serves_copies(self) -> bool:
        return not (self.dropped or any(holds_a_place(each.body) for each in self.resources))

    def use(self) -> "Manifests":
        """Say that one more entry of the plan loads these."""
        self.is_shared |= self._is_used
        self._is_used = True
        return self

    def take(self) -> list[Resource]:
        """Return the resources, to be edited. They are copies only if the file is used more than once."""
        return [resource.copy() for resource in self.resources] if self.is_shared else self.resources


@lru_cache(maxsize=16)
def _first_with(data: bytes) -> list[Manifests]:
    """Return the holder of a large text's manifests. Each cluster has its own copy of Flux's."""
    return []


class Loader:
    """Reads and parses each file of a build once. With `reusable`, one loader can serve many builds."""

    def __init__(self, options: BuildOptions, files: Files = WORK_TREE, *, reusable: bool = False) -> None:
        self.options = options
        self.files = files
        self.inputs: set[str] = set()
        self.reusable = reusable
        self.sources: dict[str, Source] = {}  # by real path or URL
        self.kept_bases: dict[object, Any] = {}  # for `share_bases`
        self._manifests: dict[Source, Manifests] = {}
        self._entries: dict[tuple[Directory, str], tuple[Source | Directory, tuple[str, ...]]] = {}
        self._kustomization_files: dict[str, tuple[Source, str]] = {}
        self._kustomizations: dict[str, tuple[Kustomization, str]] = {}
        self._remotes: Remotes | None = None
        self._scratch: TemporaryDirectory[str] | None = None

    def __enter__(self) -> "Loader":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """Remove what was fetched."""
        if isinstance(error, InputError):
            self.censor(error)
        if self._remotes:
            self._remotes.clones.remove()
        if self._scratch:
            self._scratch.cleanup()

    def scratch_folder(self) -> str:
        """Return a temporary folder that lasts as long as the loader."""
        from tempfile import TemporaryDirectory

        self._scratch = self._scratch or TemporaryDirectory(prefix="krm-")
        return self._scratch.name

    @contextmanager
    def recording(self, inputs: set[str]) -> Iterator[None]:
        """Add to `inputs` the real path of each file that is read or looked for, parsed before or not."""
        assert self.reusable
        outer, self.inputs = self.inputs, inputs
        inputs.update(self.files.origins)
        try:
            yield
        finally:
            self.inputs = outer

    def censor(self, error: InputError) -> None:
        """Make an error fit to print. Leaving the loader does this for one that ends the build."""
        error.message, error.help = self.censored(error.message), self.censored(error.help)

    def censored(self, text: str) -> str:
        """Return the text with no credentials in its URLs, and a URL in place of each path into a clone."""
        censored = self._remotes.censored(text) if self._remotes else text
        return text if censored == text else censored  # a `Suggestion` stays one

    def display(self, path: str) -> str:
        """Return a real path as messages show it. One in a clone is shown as a URL."""
        return (self._remotes and self._remotes.clones.name_of(path)) or self.files.display(path)

    def files_of(self, directory: Directory) -> Files:
        """Return the view through which a folder is read. A clone is read straight from the disk."""
        return WORK_TREE if directory.clone else self.files

    def top_directory(self, argument: str) -> Directory:
        if may_be_remote(argument) and (clone := self._remote().folder(Directory(""), Text(argument))):
            return clone._replace(origin=Origin())
        found = resolve(os.getcwd(), Text(argument))
        if not found.is_directory:
            help = f"name its folder: {os.path.dirname(argument) or '.'}"
            raise InputError("kustomization-missing", f'"{argument}" is a file, not a folder', help=help)
        return Directory(found.path)

    def entry(self, parent: Directory, entry: Text) -> Source | Directory:
        """Return the file or folder that an entry of `resources:` names."""
        if may_be_remote(entry) and (remote := self._remote().entry(parent, entry)):
            return remote
        return self.local_entry(parent, entry)

    def origin(self, parent: Directory, entry: Text) -> Origin:
        """Return the origin of what `entry` names."""
        return self._remote().origin(parent, entry) if may_be_remote(entry) else parent.origin.joined(entry)

    def local_entry(self, parent: Directory, entry: Text) -> Source | Directory:
        key = parent, entry
        if key not in self._entries:
            found = self._find(parent, entry)
            inputs = _inputs_of(parent, entry, found) if self.reusable else ()
            self._entries[key] = self._open(parent, entry, found), inputs
        opened, inputs = self._entries[key]
        self.inputs.update(inputs)
        return opened

    def file(self, parent: Directory, entry: Text) -> Source:
        if may_be_remote(entry) and (source := self._remote().file(entry)):
            return source
        found = self.local_entry(parent, entry)
        if isinstance(found, Directory):
            raise InputError("path-missing", f'"{entry}" is a folder, not a file', entry.at)
        return found

    def location(self, parent: Directory, entry: Text) -> Text:
        """Return a folder that a function is to open itself, if the build may read it. URLs are withheld."""
        if "://" in entry:
            return WithheldUrl.written(entry, entry.at)
        path = real_path(parent.path, entry)
        self.require_confined(parent, entry, path)
        self._require_in_root(parent, entry, path, "folder")
        self.inputs.add(f"{path}/")
        return Text.written(path if parent.clone else display(path), entry.at)

    def manifests(self, source: Source) -> Manifests:
        if source not in self._manifests:
            self._manifests[source] = Manifests(source, self.reusable)
        return self._manifests[source]

    def kustomization(self, directory: Directory, at: Place | None) -> tuple[Kustomization, str]:
        """Return the folder's kustomization and its file's name. `at` is the entry that names the folder."""
        source, name = self.kustomization_file(directory, at)
        if directory.path not in self._kustomizations:
            self._kustomizations[directory.path] = decode(Kustomization, *read_document(source)), name
        return self._kustomizations[directory.path]

    def kustomization_file(self, directory: Directory, at: Place | None) -> tuple[Source, str]:
        if directory.path not in self._kustomization_files:
            name = self.kustomization_name(directory, at)
            source = self.file(directory, Text.written(name, at) if at else Text(name))
            self._kustomization_files[directory.path] = source, name
        elif self.reusable:
            self.local_entry(directory, Text(self._kustomization_files[directory.path][1]))
        if self.reusable:
            self.inputs.update(f"{directory.path}/{name}" for name in FILE_NAMES)
        return self._kustomization_files[directory.path]

    def kustomization_name(self, directory: Directory, at: Place | None) -> str:
        names = kustomization_names(directory.path, self.files_of(directory))
        if len(names) > 1:
            message = f"{self.display(directory.path)} has both {names[0]} and {names[1]}"
            raise InputError("kustomization-ambiguous", message, at, "keep one")
        if not names:
            is_listable = os.path.isdir(directory.path) and os.access(directory.path, os.R_OK)
            listing = os.listdir(directory.path) if is_listable else []
            listing = [name for name in listing if name not in FILE_NAMES]  # a link that leads nowhere
            help = "add one, or name the files in it"
            if near := nearest(FILE_NAMES[0], listing):
                old, new = (self.display(f"{directory.path}/{name}") for name in (near, FILE_NAMES[0]))
                help = Suggestion(old, new, f'did you mean "{near}"? rename it to {FILE_NAMES[0]}')
            message = f"{self.display(directory.path)} has no {FILE_NAMES[0]}"
            raise InputError("kustomization-missing", message, at, help, directory.path)
        return names[0]

    def read(self, path: str, at: Place | None = None) -> Source:
        """Return a file by its real path, with no restriction."""
        self.inputs.add(path)
        if path not in self.sources:
            source = read_file(path, at, self.display(path))
            data = self.files.as_stored(path, source.data)
            self.sources[path] = source if data is source.data else Source(source.name, data)
        return self.sources[path]

    def require_confined(self, parent: Directory, entry: Text, path: str) -> None:
        """Refuse a real path outside the clone of `parent`, or else outside `confine_to`."""
        limit = parent.clone or self.options.confine_to
        if limit and not is_inside(path, limit):
            place = "its repository" if parent.clone else f"the source, {display(limit)}"
            raise InputError("path-forbidden", f'"{entry}" leads outside {place}', entry.at)

    def _remote(self) -> "Remotes":
        if self._remotes is None:
            from krm.orchestrator.load.remote.remotes import Remotes

            self._remotes = Remotes(self)
        return self._remotes

    def _open(self, parent: Directory, entry: Text, found: Found) -> Source | Directory:
        if not found.is_directory:
            return self._restricted_file(parent, entry, found.path)
        if entry.startswith("/") or not entry:
            raise InputError(
                "path-forbidden", f'a folder must be given by a relative path, not "{entry}"', entry.at
            )
        return Directory(found.path, parent.origin.joined(entry), parent.clone)

    def _find(self, parent: Directory, entry: Text) -> Found:
        if parent.clone and "\0" not in entry:  # a remote base does not even learn what exists outside
            self.require_confined(parent, entry, real_path(parent.path, entry))
        files = self.files_of(parent)
        found = files.find(parent.path, entry)
        self.require_confined(parent, entry, found.path)
        return found if found.is_directory else Found(files.on_disk(found.path), False)

    def _restricted_file(self, parent: Directory, entry: Text, path: str) -> Source:
        self._require_in_root(parent, entry, path, "file")
        return self.read(path, entry.at)

    def _require_in_root(self, parent: Directory, entry: Text, path: str, noun: str) -> None:
        if (self.options.root_only or parent.clone) and not is_inside(path, parent.path):
            message = f'the {noun} "{entry}" is not in or below {self.display(parent.path)}'
            help = "include its folder as a base"
            if not parent.clone:
                help += ", or build with --load-restrictor LoadRestrictionsNone"
            raise InputError("path-forbidden", message, entry.at, help)


def _inputs_of(parent: Directory, entry: Text, found: Found) -> tuple[str, ...]:
    """Return the paths whose change would change what an entry names: its own, and any link on the way."""
    written = f"{parent.path}/{entry}"
    if written == found.path or (written := os.path.normpath(written)) == found.path:
        return (written,)
    return found.path, *(written[:end] for end, sign in enumerate(f"{written}/") if sign == "/")


def kustomization_names(folder: str, files: Files = WORK_TREE) -> list[str]:
    # `access` is the quicker way to learn that most of them are not there.
    names = [name for name in FILE_NAMES if files is not WORK_TREE or os.access(f"{folder}/{name}", os.F_OK)]
    return names if len(names) < 2 else [name for name in names if files.has_file(f"{folder}/{name}")]


def may_be_remote(entry: str) -> bool:
    """Return False if the entry is surely local, which spares most builds the import of the remote code."""
    return ":" in entry or "@" in entry or entry.lower().startswith("github.com/")
