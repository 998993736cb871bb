"""Wildcards as kustomize takes them from a command line."""

import os
import posixpath
import re
from collections.abc import Callable

from krm.base.errors import InputError

_WILDCARD = re.compile(r"[*?\[\\]").search
_MEMBER = r"(?:\\.|[^\\\]-])"
_WELL_FORMED = re.compile(
    rf"(?:\\.|[^\\\[]|\[(?:\^|(?!\^))(?:{_MEMBER}(?:-{_MEMBER})?)+\])*", re.DOTALL
).fullmatch


def matcher(pattern: str) -> Callable[[str], bool]:
    """Return a test for paths, in which `*` stays within a segment."""
    if not _WILDCARD(pattern):
        return pattern.__eq__
    if not _WELL_FORMED(pattern):
        raise InputError(
            "argument-invalid", f'"{pattern}" is not a valid pattern', help=r'write "\[" for a "["'
        )
    from krm.gitops.argocd.globs import segment_glob

    return segment_glob(pattern)


def matching_paths(folder: str, pattern: str) -> list[str]:
    """Return what the pattern names, seen from the folder. Hidden names count only if it asks for them."""
    matcher(pattern)
    found = _expanded(folder, pattern)
    return found if _is_hidden(pattern) else [path for path in found if not _is_hidden(path)]


def _expanded(folder: str, pattern: str) -> list[str]:
    if not _WILDCARD(pattern):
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
