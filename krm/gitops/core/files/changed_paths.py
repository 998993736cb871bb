"""Find where two copies of a repository differ, and whether a unit has read any of that."""

import os
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from krm.orchestrator.load.files import WORK_TREE, Files

_BLOCK_SIZE = 1 << 16


class ChangedPaths:
    def __init__(
        self,
        old_root: str,
        new_root: str,
        views: tuple[Files, Files] = (WORK_TREE, WORK_TREE),
        absent: Iterable[str] = (),
        differing: Iterable[str] | None = None,
    ) -> None:
        """Compare two real folders, each seen through its view, unless the `differing` paths are known."""
        self.old_root = old_root
        self.new_root = new_root
        self._new_folder = f"{new_root}/"
        self._views = views
        self.absent = frozenset(absent)
        """What has changed in git but is not checked out: submodules, and files outside a sparse checkout."""
        if differing is None:
            differing = self._differing(old_root, new_root, "") if old_root != new_root else ()
        self.paths = self.absent.union(differing)
        """The files, links and absent paths that differ, from the roots. Untracked files count."""

    def touches(self, inputs: Collection[str]) -> bool:
        """Return whether any of these real paths, of either copy, differs. A final "/" means all below it."""
        places, replaced = self._places
        return not places.isdisjoint(inputs) or bool(replaced and any(p.startswith(replaced) for p in inputs))

    @cached_property
    def _places(self) -> tuple[set[str], tuple[str, ...]]:
        """The real paths with the folders above them, and the folders that a change may have replaced."""
        outer, inner = sorted((os.path.join(each, "") for each in (self.old_root, self.new_root)), key=len)

        def in_both(paths: Iterable[str]) -> Iterator[str]:
            for path in paths:
                yield inner + path
                if not (outer + path).startswith(inner):  # one copy may lie within the other
                    yield outer + path

        parents = {path[:end] for path in self.paths for end, sign in enumerate(f"/{path}") if sign == "/"}
        replaced = (f"{each}/" for each in self.paths if not all(map(os.path.isfile, in_both([each]))))
        return set(in_both(self.paths | parents)), tuple(in_both(replaced))

    def in_old(self, path: str) -> str:
        """Return where a real path of the new copy lies in the old one."""
        is_inside = path.startswith(self._new_folder) or path == self.new_root
        return self.old_root + path[len(self.new_root) :] if is_inside else path

    def _differing(self, old_folder: str | None, new_folder: str | None, prefix: str) -> Iterator[str]:
        old, new = _entries(old_folder, self._views[0]), _entries(new_folder, self._views[1])
        for name in old.keys() | new.keys():
            pair = old.get(name), new.get(name)
            folders = [each.path if each and each.is_dir(follow_symlinks=False) else None for each in pair]
            if any(folders):
                yield from self._differing(folders[0], folders[1], f"{prefix}{name}/")
            files = [each for each, folder in zip(pair, folders, strict=True) if each and not folder]
            if len(files) == 1 or (files and not self._is_same_file(*files)):
                yield prefix + name

    def _is_same_file(self, old: os.DirEntry[str], new: os.DirEntry[str]) -> bool:
        try:
            if old.is_symlink() or new.is_symlink():
                return os.readlink(old) == os.readlink(new)
            if not (old.is_file() and new.is_file()):
                return False
            if _is_small_and_same(old.path, new.path):
                return True
            with open(old, "rb", buffering=0) as one, open(new, "rb", buffering=0) as other:
                while (before := one.read(_BLOCK_SIZE)) == (after := other.read(_BLOCK_SIZE)):
                    if not before:
                        return True
                if b"\r" not in before + after:
                    return False
                before = self._views[0].as_stored(old.path, before + one.read())
                return before == self._views[1].as_stored(new.path, after + other.read())
        except OSError:
            return False


def _is_small_and_same(*paths: str) -> bool:
    """Settle the usual case without file objects, which cost more than the reading."""
    blocks = set()
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            blocks.add(os.read(descriptor, _BLOCK_SIZE))
        finally:
            os.close(descriptor)
    return len(blocks) == 1 and len(blocks.pop()) < _BLOCK_SIZE


def _entries(folder: str | None, view: Files) -> dict[str, os.DirEntry[str]]:
    if folder is None:
        return {}
    try:
        with os.scandir(folder) as entries:
            return {
                each.name: each for each in entries if each.name != ".git" and not view.is_ignored(each.path)
            }
    except OSError:  # a build that needs the folder says so
        return {}
