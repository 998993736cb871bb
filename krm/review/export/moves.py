"""Keep the file of an object that may have moved into a unit which was not rendered."""

import os
import posixpath
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from krm.base.errors import InputError
from krm.gitops.discovery.manifests import text_in
from krm.orchestrator.load.files import WORK_TREE
from krm.review.export.index import Index, Record, files_in
from krm.review.export.rendering import RenderedEntry

_NAME = re.compile(r"""\bname["']?\s*:\s*["']?([\w.:-]+)""")


def with_moved_objects(new: Index, old: Index, rendered: Mapping[str, RenderedEntry]) -> Index:
    """Return the new index, plus each old file whose object may now be in a unit that was not rendered.

    Such a unit has the object's name in its inputs, or is new and has its files in another repository.
    """
    index, gone = {entry: dict(units) for entry, units in new.items()}, files_in(old) - files_in(new)
    if not gone:
        return index
    names = _names_in({path for own in rendered.values() for u in own.units.values() for path in u.inputs})
    for entry, records in old.items():
        units = rendered[entry].units if entry in rendered else {}
        written = {posixpath.basename(file) for unit in units.values() for file in unit.files or ()}
        newcomers = [name for name, unit in units.items() if unit.has_foreign_source and name not in records]
        for unit, earlier in records.items():
            files = [f for f in gone.intersection(earlier.files) if posixpath.basename(f) not in written]
            # A newcomer holds the files until it is rendered or gone.
            owners = dict.fromkeys(newcomers, files) or {unit: [f for f in files if _has_name(f, names)]}
            for owner, moved in owners.items():
                if moved:
                    record = index.setdefault(entry, {}).get(owner) or Record(earlier.parent, [])
                    index[entry][owner] = record._replace(files=sorted([*record.files, *moved]))
    return index


def _names_in(inputs: set[str]) -> set[str]:
    files = set(filter(os.path.isfile, inputs))
    for folder in (path.removesuffix("/") for path in inputs if path.endswith("/")):
        with suppress(InputError):  # it is missing
            files.update(each for each in WORK_TREE.files_below(folder) if each.endswith(("ml", ".json")))
    return {name for file in files for name in _NAME.findall(text_in(file))}


def _has_name(file: str, names: set[str]) -> bool:
    """Return whether a file's object has one of the names, perhaps with a prefix, a suffix or a hash."""
    own = unquote(file.removesuffix(".yaml").rpartition("_")[2])
    return any(f"-{name}-" in f"-{own}-" for name in names)
