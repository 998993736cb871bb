"""The cache on disk: one file for each entry, named after a hash of all that its content depends on.

An entry is written under another name and then renamed, and starts with its checksum. So parallel runs need
no lock, and what an interruption leaves is never read. A cache that cannot be used only costs time.
"""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from typing import Any

from krm.gitops.charts import limits

# Raise it when the same inputs would give another entry.
_FORMAT = 2
_UNFINISHED = ".unfinished"
_ABANDONED_SECONDS = 3600
_CHECKSUM_BYTES = 32


def key_of(*inputs: Any) -> str:
    """Return the name of the entry that depends on `inputs`, which are JSON's data."""
    return hashlib.sha256(json.dumps([_FORMAT, *inputs], sort_keys=True).encode()).hexdigest()


class Cache:
    def __init__(self) -> None:
        home = os.environ.get("XDG_CACHE_HOME", "")
        home = home if os.path.isabs(home) else os.path.expanduser("~/.cache")
        self.folder = os.path.join(home, "krm", "charts")
        megabytes = os.environ.get("KRM_CACHE_MIB", "")
        self._most_bytes = int(megabytes) * limits.MIB if megabytes.isdecimal() else limits.CACHE_BYTES
        self._is_usable = self._most_bytes > 0 and _make_private(self.folder)
        self._has_grown = False

    def get(self, key: str) -> bytes | None:
        if not self._is_usable:
            return None
        try:
            with open(f"{self.folder}/{key}", "rb") as stream:
                checksum, data = stream.read(_CHECKSUM_BYTES), stream.read()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(f"{self.folder}/{key}")  # the entries that were used last stay longest
        return data if hashlib.sha256(data).digest() == checksum else None

    def put(self, key: str, data: bytes) -> None:
        if not self._is_usable:
            return
        self._has_grown = True
        unfinished = f"{self.folder}/{os.urandom(8).hex()}{_UNFINISHED}"
        try:
            with open(os.open(unfinished, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
                stream.write(hashlib.sha256(data).digest() + data)
            os.replace(unfinished, f"{self.folder}/{key}")
        except OSError:
            with suppress(OSError):
                os.remove(unfinished)

    def trim(self) -> None:
        """Remove what interrupted runs left, and the entries used longest ago, down to the bound."""
        if not self._has_grown:
            return
        self._has_grown = False
        total = 0
        for used, size, name in sorted(self._entries(), reverse=True):
            total += size
            is_abandoned = name.endswith(_UNFINISHED) and time.time() - used > _ABANDONED_SECONDS
            if total > self._most_bytes or is_abandoned:
                with suppress(OSError):
                    os.remove(f"{self.folder}/{name}")

    def _entries(self) -> list[tuple[float, int, str]]:
        entries = []
        with suppress(OSError):
            for name in os.listdir(self.folder):
                with suppress(OSError):  # another run may have removed it
                    if re.fullmatch(rf"[0-9a-f]{{64}}|[0-9a-f]+\{_UNFINISHED}", name):
                        status = os.stat(f"{self.folder}/{name}")
                        entries.append((status.st_mtime, status.st_size, name))
        return entries


def _make_private(folder: str) -> bool:
    """Return whether the folder now exists, and only this user can enter it."""
    try:
        os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
        os.makedirs(folder, mode=0o700, exist_ok=True)
        status = os.stat(folder)
        if status.st_uid != os.getuid():
            return False
        if status.st_mode & 0o077:
            os.chmod(folder, 0o700)
    except OSError:
        return False
    return True
