"""The one interface through which a build finds files. This class is the disk; a subclass is a view of it.

A git revision is copied to a folder and read like the work tree. Flux's artifacts hide and move files.
"""

import os
from collections.abc import Iterator, Sequence

from krm.kyaml.model.errors import InputError
from krm.kyaml.model.typed import Text
from krm.orchestrator.load.paths import Found, display, resolve


class Files:
    origins: Sequence[str] = ()
    """The real folders, each with a final "/", that decide which files a view has, if it moves them."""

    def find(self, folder: str, entry: Text) -> Found:
        """Return what `entry` names, seen from `folder`, or raise InputError."""
        return resolve(folder, entry)

    def has_file(self, path: str) -> bool:
        return os.path.isfile(path)

    def children(self, folder: str) -> list[Found]:
        """Return what is in a folder, in byte order. A symlink is not followed, and counts as a file."""
        try:
            with os.scandir(folder) as entries:
                found = [Found(e.path, e.is_dir(follow_symlinks=False)) for e in entries if e.name != ".git"]
        except OSError as error:
            raise InputError("path-unreadable", f"cannot read {display(folder)}: {error.strerror}") from None
        return sorted(found, key=lambda each: os.fsencode(each.path))

    def on_disk(self, file: str) -> str:
        """Return the real path that holds a file's content."""
        return file

    def files_below(self, folder: str) -> Iterator[str]:
        for child in self.children(folder):
            yield from self.files_below(child.path) if child.is_directory else [child.path]


WORK_TREE = Files()
