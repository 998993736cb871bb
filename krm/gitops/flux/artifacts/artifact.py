"""A source as the controller sees it: a folder without what is left out, or files copied from others."""

import os
import posixpath
from collections.abc import Mapping, Sequence

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.gitops.flux.artifacts.ignore import IgnoreRules
from krm.model.typed.model import EMPTY, Text
from krm.orchestrator.load.files import WORK_TREE, Files
from krm.orchestrator.load.paths import Found, display, is_inside

LEFT_OUT = "flux-path-ignored"
LINK_HELP = "Flux packs no symbolic links; name the target itself, or replace the link with a copy"


class Artifact(Files):
    """A source's files as the controller gets them. Nothing outside `root` can be found through it."""

    root: str
    disk: Files = WORK_TREE
    """The view that it takes its files from."""

    def as_stored(self, path: str, data: bytes) -> bytes:
        return self.disk.as_stored(path, data)

    def display(self, path: str) -> str:
        return self.disk.display(path)

    def links_in(self, folder: str) -> list[str]:
        """Return the symbolic links that a folder has on disk, but not in the artifact."""
        return []

    def require_inside(self, path: str, entry: Text) -> None:
        if not is_inside(path, self.root):
            message = f'"{entry}" leads outside the source, {self.display(self.root)}'
            raise InputError("path-forbidden", message, entry.at)


class UnpackedFolder(Artifact):
    """A folder as the flux CLI reads it, with every file and link."""

    def __init__(self, root: str) -> None:
        self.root = root

    def find(self, folder: str, entry: Text) -> Found:
        found = self.disk.find(folder, entry)
        self.require_inside(found.path, entry)
        return found


class PackedFolder(UnpackedFolder):
    """A folder as source-controller packs it."""

    def __init__(
        self, root: str, spec_ignore: str = "", sparse_checkout: Sequence[str] = (), disk: Files = WORK_TREE
    ) -> None:
        super().__init__(root)
        self.disk = disk
        self.ignore_rules = IgnoreRules(root, spec_ignore)
        self._checked_out = [posixpath.normpath(f"{root}/{folder}") for folder in sparse_checkout]

    def find(self, folder: str, entry: Text) -> Found:
        found = super().find(folder, entry)
        if found.path != os.path.normpath(os.path.join(folder, os.fsdecode(entry.encode(errors="replace")))):
            help = LINK_HELP
        elif not self._is_checked_out(found):
            help = "add its folder to the source's sparseCheckout"
        elif self._is_ignored(found):
            help = 'a built-in pattern or a .sourceignore file matches it; a line with "!" takes it back'
        else:
            return found
        raise InputError(LEFT_OUT, f'"{entry}" is left out of the source that Flux builds', entry.at, help)

    def children(self, folder: str) -> list[Found]:
        return [
            each
            for each in self.disk.children(folder)
            if (self._is_checked_out(each) if each.is_directory else self.has_file(each.path))
        ]

    def has_file(self, path: str) -> bool:
        found = Found(path, False)
        is_regular = self.disk.has_file(path) and not os.path.islink(path)
        return is_regular and self._is_checked_out(found) and not self._is_ignored(found)

    def links_in(self, folder: str) -> list[str]:
        links = (each for each in self.disk.children(folder) if os.path.islink(each.path))
        return [each.path for each in links if self._is_checked_out(each) and not self._is_ignored(each)]

    def _is_checked_out(self, found: Found) -> bool:
        return not self._checked_out or any(
            is_inside(found.path, folder) or is_inside(folder, found.path) for folder in self._checked_out
        )

    def _is_ignored(self, found: Found) -> bool:
        if not self.ignore_rules.ignores(found.path + "/" * found.is_directory):
            return False
        return not found.is_directory or not any(self.files_below(found.path))


class CopiedFiles(Artifact):
    """Files that lie elsewhere, by their paths relative to `root`, which is only a name."""

    def __init__(
        self,
        root: str,
        files: Mapping[str, str],
        origins: Sequence[str],
        disk: Files,
        unknown: Mapping[str, InputError] = EMPTY,
    ) -> None:
        """`unknown` has the folders whose content is not available, each with the reason."""
        self.root = root
        self.origins = origins
        self.disk = disk
        self._unknown = {posixpath.normpath(f"{root}/{path}"): error for path, error in unknown.items()}
        self._files = {f"{root}/{path}": origin for path, origin in files.items()}
        self._folders: dict[str, set[str]] = {root: set()} | {path: set() for path in self._unknown}
        for path in (*self._files, *self._unknown):
            while path != root:
                self._folders.setdefault(posixpath.dirname(path), set()).add(path)
                path = posixpath.dirname(path)

    def find(self, folder: str, entry: Text) -> Found:
        path = posixpath.normpath(posixpath.join(folder, entry))
        self.require_inside(path, entry)
        self._require_known(path)
        if path not in self._files and path not in self._folders:
            message = f'"{entry}" does not exist in the artifact {display(self.root)}'
            raise InputError("path-missing", message, entry.at, self._nearest(path))
        return Found(path, path in self._folders)

    def children(self, folder: str) -> list[Found]:
        self._require_known(folder)
        return [Found(path, path in self._folders) for path in sorted(self._folders[folder], key=os.fsencode)]

    def has_file(self, path: str) -> bool:
        return path in self._files

    def on_disk(self, file: str) -> str:
        return self._files[file]

    def _require_known(self, path: str) -> None:
        for folder, error in self._unknown.items():
            if is_inside(path, folder):
                raise error

    def _nearest(self, path: str) -> str:
        while posixpath.dirname(path) not in self._folders:
            path = posixpath.dirname(path)
        folder, name = posixpath.split(path)
        names = sorted(map(posixpath.basename, self._folders[folder]))
        return did_you_mean(name, names, "if the file exists, copy it into the artifact")
