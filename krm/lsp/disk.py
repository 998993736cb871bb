"""Notice what changes on disk, also with an editor that watches no files."""

import os
import time
from contextlib import suppress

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
        old, self._stamps = self._stamps, self._scan()
        if old == self._stamps:
            return set(), set()
        return {path for path, _ in old.items() ^ self._stamps.items()}, old.keys() ^ self._stamps.keys()

    def _scan(self) -> dict[str, tuple[int, ...]]:
        began, files, folders = time.monotonic(), list(self.git_files), [self._root]
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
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
        return stamps
