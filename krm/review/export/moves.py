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
    """Return the new index, plus each old file whose object is named in the inputs of an unrendered unit."""
    index, gone = {entry: dict(units) for entry, units in new.items()}, files_in(old) - files_in(new)
    inputs = {path for own in rendered.values() for unit in own.units.values() for path in unit.inputs}
    if not (gone and (names := _names_in(inputs))):
        return index
    for entry, records in old.items():
        units = rendered[entry].units.values() if entry in rendered else ()
        written = {posixpath.basename(file) for unit in units for file in unit.files or ()}
        for unit, earlier in records.items():
            files = gone.intersection(earlier.files)
            if moved := [f for f in files if posixpath.basename(f) not in written and _has_name(f, names)]:
                record = index.setdefault(entry, {}).get(unit) or Record(earlier.parent, [])
                index[entry][unit] = record._replace(files=sorted([*record.files, *moved]))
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
