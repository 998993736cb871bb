"""A work tree as a controller would get it from git: no ignored files, and the line ends that git stores."""

import os
from collections.abc import Iterable
from functools import cached_property

from krm.base.errors import InputError
from krm.model.typed.model import Text
from krm.orchestrator.load.files import Files
from krm.orchestrator.load.paths import Found, is_inside


class WorkTree(Files):
    def __init__(self, root: str, named: Iterable[str] = ()) -> None:
        """`named` has the paths on the command line. Those are read even if git ignores them."""
        self.root = root
        self._named = [os.path.realpath(path) for path in named]

    def is_ignored(self, path: str) -> bool:
        while self._ignored and len(path) > len(self.root):
            if path in self._ignored:
                return True
            path = path.rpartition("/")[0]
        return False

    def find(self, folder: str, entry: Text) -> Found:
        found = super().find(folder, entry)
        if self.is_ignored(found.path):
            message = f'git ignores "{entry}", so a clone of the repository does not have it'
            help = "commit it with git add --force, or take it out of .gitignore"
            raise InputError("path-ignored", message, entry.at, help)
        return found

    def has_file(self, path: str) -> bool:
        return super().has_file(path) and not self.is_ignored(path)

    def children(self, folder: str) -> list[Found]:
        return [each for each in super().children(folder) if not self.is_ignored(each.path)]

    def as_stored(self, path: str, data: bytes) -> bytes:
        return data.replace(b"\r\n", b"\n") if b"\r\n" in data and path in self._stored_with_lf else data

    @cached_property
    def _ignored(self) -> set[str]:
        listing = self._listing("--others", "--ignored", "--directory")
        if "./" in listing:  # a repository further up ignores all of this folder
            return set()
        paths = {f"{self.root}/{path.removesuffix('/')}" for path in listing}
        wanted = [path for path in paths if any(is_inside(each, path) for each in self._named)]
        return {path for path in paths if not any(is_inside(path, each) for each in wanted)}

    @cached_property
    def _stored_with_lf(self) -> set[str]:
        """The files whose CRLF `git add` would turn into LF."""
        setting = self._ask("config", "--type=bool-or-str", "core.autocrlf")
        paths = set()
        for entry in self._listing("--eol", "--cached", "--others"):
            info, _, path = entry.partition("\t")
            in_index, on_disk, attribute, *_ = info.split()
            is_auto = attribute == "attr/text=auto" or (attribute == "attr/" and setting in ("true", "input"))
            is_text = attribute == "attr/text" or (is_auto and on_disk != "w/-text")
            if is_text and in_index not in ("i/crlf", "i/mixed"):  # git already stores those with CRLF
                paths.add(f"{self.root}/{path}")
        return paths

    def _listing(self, *flags: str) -> list[str]:
        return self._ask("ls-files", "-z", "--exclude-standard", *flags).split("\0")[:-1]

    def _ask(self, *arguments: str) -> str:
        from krm.base.git import ask_git

        return ask_git(self.root, *arguments)
