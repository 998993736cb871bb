"""Wildcards as kustomize takes them from a command line."""

import os
import posixpath

from krm.base.errors import InputError
from krm.base.globs import Matcher, has_wildcard, is_well_formed, segment_glob


def matcher(pattern: str) -> Matcher:
    """Return a test for paths, in which `*` stays within a segment."""
    if not is_well_formed(pattern):
        raise InputError(
            "argument-invalid", f'"{pattern}" is not a valid pattern', help=r'write "\[" for a "["'
        )
    return segment_glob(pattern)


def matching_paths(folder: str, pattern: str) -> list[str]:
    """Return the paths that match, seen from the folder. Only a hidden pattern matches hidden names."""
    matcher(pattern)
    found = _expanded(folder, pattern)
    return found if _is_hidden(pattern) else [path for path in found if not _is_hidden(path)]


def _expanded(folder: str, pattern: str) -> list[str]:
    if not has_wildcard(pattern):
        return [pattern] if pattern and os.path.lexists(os.path.join(folder, pattern)) else []
    parent, name = posixpath.split(pattern)
    matches = matcher(name)
    return [
        posixpath.normpath(posixpath.join(directory, child))
        for directory in _expanded(folder, parent or ".")
        for child in _children(os.path.join(folder, directory))
        if matches(child)
    ]


def _children(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder), key=os.fsencode)
    except OSError:
        return []


def _is_hidden(path: str) -> bool:
    return posixpath.basename(path.rstrip("/")).startswith(".")
