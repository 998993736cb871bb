"""Follow a path as the operating system does, and refuse it where kustomize would read it otherwise.

kustomize cancels `..` as text. So `base - ../../shared`, which a stray space makes of two entries,
loads `../shared`, and `link/../x` ignores the link.
"""

import os
import posixpath
import stat
from collections.abc import Iterator
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.suggestion import Suggestion, nearest
from krm.model.typed.model import Text

_JOINED = " - "


class Found(NamedTuple):
    path: str  # real: absolute, and free of links
    is_directory: bool


class Origin(NamedTuple):
    """Where something lies, as `buildMetadata` tells it: from the top kustomization, or in a repository."""

    path: str = ""
    repo: str = ""
    ref: str = ""

    def joined(self, entry: str) -> "Origin":
        path, repo, ref = self
        return Origin(posixpath.normpath(f"{path}/{entry}" if path else entry), repo, ref)


class Directory(NamedTuple):
    path: str  # real
    origin: Origin = Origin()
    clone: str = ""  # for a remote base, the root of its clone


def resolve(root: str, entry: Text) -> Found:
    """Return what `entry` names, seen from the real folder `root`, or raise InputError."""
    # Paths in YAML are UTF-8, whatever the locale says.
    path = entry if entry.isascii() else os.fsdecode(entry.encode(errors="surrogateescape"))
    on_disk = _follow(root, path)
    as_text = _follow(root, os.path.normpath(path)) if ".." in path.lstrip("./") else on_disk
    if on_disk and on_disk == as_text:
        return on_disk
    if _JOINED in entry and _spans_lines(entry):
        entries = "".join(f"\n  - {part}" for part in entry.split(_JOINED))
        message = f'indentation joined {entry.count(_JOINED) + 1} entries into the one path "{entry}"'
        raise InputError("path-joined", message, entry.at, f"line up the dashes:{entries}")
    if on_disk or as_text:
        kustomize, disk = (display(found.path) if found else "nothing" for found in (as_text, on_disk))
        message = f'"{entry}" leads to {disk} on disk, but to {kustomize} when ".." is cancelled as text'
        raise InputError("path-ambiguous", message, entry.at, 'write the path without a name before ".."')
    help = "kustomize takes no patterns; list each file" if "*" in entry else _nearest(root, path)
    raise InputError(
        "path-missing", f'"{entry}" does not exist', entry.at, help, os.path.normpath(f"{root}/{path}")
    )


def _follow(root: str, path: str) -> Found | None:
    current, mode = "/" if path.startswith("/") else root, stat.S_IFDIR
    try:
        for part in path.split("/"):
            if part in ("", "."):
                continue
            if not stat.S_ISDIR(mode):
                return None
            if part == "..":
                current = current.rpartition("/")[0] or "/"
                continue
            current = f"{current.removesuffix('/')}/{part}"
            mode = os.lstat(current).st_mode
            if stat.S_ISLNK(mode):
                mode = os.stat(current).st_mode
                current = os.path.realpath(current)
    except (OSError, ValueError):
        return None
    return Found(current, stat.S_ISDIR(mode))


def _spans_lines(entry: Text) -> bool:
    source = entry.at.source
    return source is not None and entry not in source.text


def _nearest(root: str, path: str) -> str:
    folder, name = os.path.split(path.rstrip("/"))
    try:
        names = sorted(os.listdir(os.path.join(root, folder)))
    except (OSError, ValueError):
        return ""
    if name in names:
        return "it is a link that leads nowhere"
    meant = nearest(name, names)
    return Suggestion(name, meant, f'did you mean "{os.path.join(folder, meant)}"?') if meant else ""


def real_path(folder: str, entry: str) -> str:
    """Return where a path from YAML leads from a real folder, whether or not anything is there."""
    path = os.fsdecode(entry.encode(errors="surrogateescape"))
    found = _follow(folder or os.getcwd(), path)  # quicker, since it knows that the folder is real
    return found.path if found else os.path.realpath(os.path.join(folder, path))


def is_inside(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.removesuffix("/") + "/")


def display(path: str) -> str:
    """Return a real path as messages show it: from the working directory if that is near."""
    here = os.getcwd().removesuffix("/") + "/"
    if path.startswith(here):
        path = path[len(here) :]
    elif path.startswith(here[: here.find("/", 1) + 1]):
        path = _relative(path, here)
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")


def _relative(path: str, folder: str) -> str:
    """Return what `os.path.relpath` would, in less time. `folder` ends in a slash."""
    ups = ""
    while not f"{path}/".startswith(folder):
        folder, ups = folder[: folder.rindex("/", 0, -1) + 1], f"{ups}../"
    return (ups + path[len(folder) :]).removesuffix("/") or "."


def real_folder(argument: str) -> str:
    found = resolve(os.getcwd(), Text(argument))
    if not found.is_directory:
        raise InputError("path-missing", f'the source "{argument}" is a file, not a folder')
    return found.path


def ancestors(path: str) -> Iterator[str]:
    """Yield the path and each folder above it, without the root of the file system."""
    while path != os.path.dirname(path):
        yield path
        path = os.path.dirname(path)
