"""A source as the controller sees it: a folder without its ignored files, or files copied from others."""

import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

from krm.gitops.flux.artifacts.ignore import IgnoreRules
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.typed import Text
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Found, display, is_inside, resolve
from krm.orchestrator.options import BuildOptions


class Tree(ABC):
    root: str

    @abstractmethod
    def find(self, folder: str, entry: Text) -> Found:
        """What `entry` names, seen from `folder`. It is never outside the tree."""

    @abstractmethod
    def children(self, folder: str) -> list[Found]:
        """In byte order. A symlink is not followed, and counts as a file."""

    @abstractmethod
    def has_file(self, path: str) -> bool: ...

    def on_disk(self, file: str) -> str:
        return file

    def files(self, folder: str) -> Iterator[str]:
        for child in self.children(folder):
            yield from self.files(child.path) if child.is_directory else [child.path]

    def require_inside(self, path: str, entry: Text) -> None:
        if not is_inside(path, self.root):
            message = f'"{entry}" leads outside the source, {display(self.root)}'
            raise InputError("path-forbidden", message, entry.at)


class FolderTree(Tree):
    """`ignore` is the `spec.ignore` of the source. With None, no file at all is ignored."""

    def __init__(self, root: str, ignore: str | None) -> None:
        self.root = root
        self._rules = None if ignore is None else self.ignore_rules(root, ignore)

    def ignore_rules(self, folder: str, last: str = "") -> IgnoreRules:
        return IgnoreRules(folder, self._sourceignore, last)

    def find(self, folder: str, entry: Text) -> Found:
        found = resolve(folder, entry)
        self.require_inside(found.path, entry)
        if self._is_absent(found):
            message = f'"{entry}" is left out of the source that Flux builds'
            help = 'a built-in pattern or a .sourceignore file matches it; a line with "!" takes it back'
            raise InputError("flux-path-ignored", message, entry.at, help)
        return found

    def children(self, folder: str) -> list[Found]:
        try:
            with os.scandir(folder) as entries:
                found = [Found(e.path, e.is_dir(follow_symlinks=False)) for e in entries if e.name != ".git"]
        except OSError as error:
            raise InputError("path-unreadable", f"cannot read {display(folder)}: {error.strerror}") from None
        present = (each for each in found if each.is_directory or not self._is_absent(each))
        return sorted(present, key=lambda each: os.fsencode(each.path))

    def has_file(self, path: str) -> bool:
        return os.path.isfile(path) and not self._is_absent(Found(path, False))

    def _is_absent(self, found: Found) -> bool:
        if self._rules is None or not self._rules.ignores(found.path + "/" * found.is_directory):
            return False
        return not found.is_directory or not any(self.files(found.path))

    def _sourceignore(self, folder: str) -> str:
        if not os.path.isfile(name := f"{folder}.sourceignore"):
            return ""
        self.require_inside(path := os.path.realpath(name), Text(display(name)))
        return Loader(BuildOptions()).read(path).text


class CopiedTree(Tree):
    """Files that lie elsewhere, by their paths relative to `root`, which is only a name."""

    def __init__(self, root: str, files: Mapping[str, str]) -> None:
        self.root = root
        self._files = {f"{root}/{path}": origin for path, origin in files.items()}
        self._folders: dict[str, set[str]] = {root: set()}
        for path in self._files:
            while path != root:
                self._folders.setdefault(posixpath.dirname(path), set()).add(path)
                path = posixpath.dirname(path)

    def find(self, folder: str, entry: Text) -> Found:
        path = posixpath.normpath(posixpath.join(folder, entry))
        self.require_inside(path, entry)
        if path not in self._files and path not in self._folders:
            message = f'"{entry}" does not exist in the artifact {display(self.root)}'
            raise InputError("path-missing", message, entry.at, "copy it in the ArtifactGenerator")
        return Found(path, path in self._folders)

    def children(self, folder: str) -> list[Found]:
        return [Found(path, path in self._folders) for path in sorted(self._folders[folder], key=os.fsencode)]

    def has_file(self, path: str) -> bool:
        return path in self._files

    def on_disk(self, file: str) -> str:
        return self._files[file]
