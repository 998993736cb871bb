"""Read the paths that a file names only in its comments."""

import os
import re

from krm.gitops.discovery.manifests import text_in

_ENTRY = re.compile(r"""(?m)^[ \t]*#(?:([# \t]*- +)["']?|.*?[ \t]\./)([\w./-]*\w)/?["']?[ \t\r]*([^#\n]?)""")
_PATH_OF_A_UNIT = re.compile(r"""(?m)^#[ \t-]+path: ["']?([\w./-]*\w)/?["']?[ \t\r]*(?:#.*)?$""")


def entries_in(file: str, folder: str, *, or_prose: bool = False) -> set[str]:
    """Return the entries that a kustomization has commented out. `or_prose` adds paths in other comments."""
    found = _ENTRY.findall(text_in(file))
    return {
        os.path.normpath(os.path.join(folder, path))
        for dash, path, rest in found
        if or_prose or (dash and not rest)
    }


def unit_paths_in(text: str, root: str) -> set[str]:
    """Return the folders of the declarations that are commented out in a manifest."""
    return {os.path.normpath(f"{root}/{path}") for path in _PATH_OF_A_UNIT.findall(text)}
