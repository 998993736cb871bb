"""Read the paths that a file names only in its comments."""

import os
import re
from collections.abc import Iterator

from krm.gitops.core.kinds import unit_kinds
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.manifests import text_in

_ENTRY = re.compile(r"""(?m)^[ \t]*#(?:([# \t]*- +)["']?|.*?[ \t]\./)([\w./-]*\w)/?["']?[ \t\r]*([^#\n]?)""")
_KIND = re.compile(r"""(?m)^# ?kind: ["']?(\w+)""")
_URL = re.compile(r"""(?m)^#[ \t-]+repoURL: ["']?([^\s"']+)""")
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


def own_unit_paths_in(text: str, repository: Repository) -> Iterator[str]:
    """Yield only the folders whose comment has a unit's kind, and no other repository as the source."""
    kinds = {each.kind for each in unit_kinds().values()}
    _, *parts = _KIND.split(text)
    for kind, body in zip(parts[::2], parts[1::2], strict=True):
        urls = _URL.findall(body)
        if kind in kinds and (not urls or any(map(repository.is_own_url, urls))):
            yield from unit_paths_in(body, repository.root)
