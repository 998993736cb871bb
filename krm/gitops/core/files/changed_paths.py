"""Find where two copies of a repository differ, and whether a unit has read any of that."""

import os
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

_BLOCK_SIZE = 1 << 16


class ChangedPaths:
    def __init__(self, old_root: str, new_root: str) -> None:
        """Compare two real folders."""
        self.old_root = old_root
        self.new_root = new_root
        self.paths = frozenset(_differing_paths(old_root, new_root) if old_root != new_root else ())
        """From the roots. A folder that only one side has stands for all that is in it."""
        self._as_folders = tuple(f"{path}/" for path in self.paths)
        parents = (parent for path in self.paths for parent in PurePosixPath(path).parents)
        self._parents = {f"{parent}/".removeprefix("./") for parent in parents}
        # One copy may lie within the other.
        self._prefixes = sorted(
            (os.path.join(root, "") for root in (old_root, new_root)), key=len, reverse=True
        )

    def touches(self, inputs: Iterable[str]) -> bool:
        """Return whether any of these real paths, of either copy, differs. A final "/" means all below it."""
        inner, outer = self._prefixes
        for path in inputs:
            relative = path.removeprefix(inner if path.startswith(inner) else outer)
            if relative in self.paths or relative in self._parents or relative.startswith(self._as_folders):
                return True
        return False

    def in_old(self, path: str) -> str:
        """Return where a real path of the new copy lies in the old one."""
        is_inside = f"{path}/".startswith(f"{self.new_root}/")
        return self.old_root + path.removeprefix(self.new_root) if is_inside else path


def _differing_paths(old_root: str, new_root: str, prefix: str = "") -> Iterator[str]:
    """Yield the relative paths at which two folders differ, without entering one that the other lacks."""
    old, new = (_entries(os.path.join(root, prefix)) for root in (old_root, new_root))
    for name in old.keys() | new.keys():
        if name not in old or name not in new:
            yield prefix + name
        elif old[name].is_dir(follow_symlinks=False) and new[name].is_dir(follow_symlinks=False):
            yield from _differing_paths(old_root, new_root, f"{prefix}{name}/")
        elif not _is_same_file(old[name], new[name]):
            yield prefix + name


def _entries(folder: str) -> dict[str, os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries if entry.name != ".git"}
    except OSError:  # a build that needs the folder says so
        return {}


def _is_same_file(old: os.DirEntry[str], new: os.DirEntry[str]) -> bool:
    try:
        if old.is_symlink() or new.is_symlink():
            return os.readlink(old) == os.readlink(new)
        if not (old.is_file() and new.is_file()):
            return False
        with open(old, "rb", buffering=0) as one, open(new, "rb", buffering=0) as other:
            while (block := one.read(_BLOCK_SIZE)) == other.read(_BLOCK_SIZE):
                if not block:
                    return True
        return False
    except OSError:
        return False
