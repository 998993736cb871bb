"""The one interface to a repository's files: `Files` finds them, and `read_file` reads what it found.

`Files` itself is the disk. A subclass is a view of it, as are Flux's artifacts, which hide and move files.
`WorkTree` hides what git ignores. A git revision is copied to a folder and read from the disk.
"""

import os
import stat
from collections.abc import Iterator, Sequence

from krm.base.buffers import BUFFERS
from krm.base.errors import InputError
from krm.base.source import Place, Source, require_size
from krm.model.typed.model import Text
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
        """Return a folder's entries, in byte order. A symlink is not followed, and counts as a file."""
        try:
            with os.scandir(folder) as entries:
                found = [Found(e.path, e.is_dir(follow_symlinks=False)) for e in entries if e.name != ".git"]
        except OSError as error:
            raise InputError("path-unreadable", f"cannot read {display(folder)}: {error.strerror}") from None
        return sorted(found, key=lambda each: os.fsencode(each.path))

    def on_disk(self, file: str) -> str:
        """Return the real path that holds a file's content."""
        return file

    def as_stored(self, path: str, data: bytes) -> bytes:
        """Return what was read from a real path, as those who build from this view would get it."""
        return data

    def is_ignored(self, path: str) -> bool:
        """Return whether git ignores a real path, in a view that asks git."""
        return False

    def display(self, path: str) -> str:
        return display(path)

    def files_below(self, folder: str) -> Iterator[str]:
        for child in self.children(folder):
            yield from self.files_below(child.path) if child.is_directory else [child.path]


WORK_TREE = Files()


def read_file(path: str, at: Place | None = None, name: str = "") -> Source:
    """Return the content of a regular file, or raise InputError."""
    name = name or display(path)
    if path in BUFFERS:
        return Source(name, BUFFERS[path])
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            return Source(name, _content(descriptor, name, at))
        finally:
            os.close(descriptor)
    except OSError as error:
        raise InputError("path-unreadable", f"cannot read {name}: {error.strerror}", at) from None


def _content(descriptor: int, name: str, at: Place | None) -> bytes:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise InputError("path-unreadable", f"{name} is not a regular file", at)
    require_size(name, status.st_size, at)
    data = os.read(descriptor, status.st_size + 1)
    if len(data) != status.st_size:
        raise InputError("path-unreadable", f"{name} changed while it was read", at)
    return data
