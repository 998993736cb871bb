"""Notice what changes on disk, also with an editor that watches no files."""

import os
import time
from contextlib import suppress

from krm.base.buffers import BUFFERS
from krm.base.errors import InputError
from krm.base.git import git

_SKIPPED = {".git", "node_modules", "__pycache__", ".venv", ".terraform"}
_SHORTEST_PAUSE = 0.5
_PAUSE_PER_SCAN = 50  # so an idle server takes 2% of a core, whatever the size of the repository


class DiskState:
    def __init__(self, root: str) -> None:
        self._root = root
        self.git_files: list[str] = []
        """The files that tell the branch and the remotes."""
        with suppress(InputError):
            asked = (word for name in ("HEAD", "config") for word in ("--git-path", name))
            self.git_files = [
                os.path.join(root, each) for each in git(root, "rev-parse", *asked).splitlines()
            ]
        self._next_scan = 0.0
        self._stamps = self._scan()

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._next_scan

    def changes(self) -> tuple[set[str], set[str]]:
        """Return the paths that changed since the last call, and those of them that came or went."""
        old, old_folders = self._stamps
        new, folders = self._stamps = self._scan()
        if old == new:
            return set(), set()
        changed = {path for path, _ in old.items() ^ new.items()}
        # A file that went and came again changes its folder. A check in between has missed it.
        relisted = {path for path, _ in old_folders.items() ^ folders.items()}
        replaced = {path for path in changed - BUFFERS.keys() if os.path.dirname(path) in relisted}
        return changed, (old.keys() ^ new.keys()) | replaced

    def _scan(self) -> tuple[dict[str, tuple[int, ...]], dict[str, int]]:
        """Return a stamp for each file and folder, and the time at which each folder's entries changed."""
        listed_at = {}
        began, files, folders = time.monotonic(), list(self.git_files), [self._root]
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
                listed_at[folder] = os.stat(folder).st_mtime_ns
                for entry in entries:
                    if entry.name not in _SKIPPED:
                        (folders if entry.is_dir(follow_symlinks=False) else files).append(entry.path)
        stamps: dict[str, tuple[int, ...]] = dict.fromkeys(folders, ())  # an empty one counts too
        for path in files:
            try:
                status = os.lstat(path)
            except OSError:
                continue
            stamps[path] = status.st_ctime_ns, status.st_size, status.st_ino
        now = time.monotonic()
        self._next_scan = now + max(_SHORTEST_PAUSE, (now - began) * _PAUSE_PER_SCAN)
        return stamps, listed_at
