"""The index of an export: which unit wrote which file, and so which files the next export may remove."""

import json
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.review.export.rendering import FAILED, RenderedEntry

_FORMAT = "krm/v1"


class Record(NamedTuple):
    parent: str | None
    files: list[str]
    """The paths from the export's folder."""


Index = dict[str, dict[str, Record]]
"""By the name of the entry point, and then of the unit."""


def read_index(source: Source) -> Index:
    try:
        data = json.loads(source.text)
        index = {
            entry: {name: Record(**record) for name, record in units.items()}
            for entry, units in data["entryPoints"].items()
        }
        if data["format"] == _FORMAT and all(map(_is_own_file, files_in(index))):
            return index
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        pass
    help = "restore it from git, or export to an empty folder"
    raise InputError("export-refused", "this is not the index that an export wrote", Place(source), help)


def format_index(index: Index) -> bytes:
    entries = {
        entry: {name: record._asdict() for name, record in units.items()}
        for entry, units in index.items()
        if units
    }
    return json.dumps({"format": _FORMAT, "entryPoints": entries}, indent=1, sort_keys=True).encode() + b"\n"


def files_in(index: Index) -> set[str]:
    return {file for units in index.values() for record in units.values() for file in record.files}


def updated_index(old: Index, rendered: Mapping[str, RenderedEntry], gone: set[str]) -> Index:
    """Return the index after an export. An entry point that is neither rendered nor gone stays as it is."""
    new = {entry: units for entry, units in old.items() if entry not in gone}
    for entry, own in rendered.items():
        earlier = old.get(entry, {})
        new[entry] = {name: earlier[name] for name in earlier if not _is_settled(name, earlier, own)}
        for name, unit in own.units.items():
            new[entry].setdefault(name, Record(unit.parent, sorted(unit.files or ())))
    return new


def merged_indexes(old: Index, new: Index) -> Index:
    """Return the index that holds while the files change over, in case the run is cut off."""
    both = {entry: dict(units) for entry, units in old.items()}
    for entry, units in new.items():
        for name, record in units.items():
            earlier = both.setdefault(entry, {}).get(name, record)
            both[entry][name] = Record(record.parent, sorted({*earlier.files, *record.files}))
    return both


def _is_settled(name: str, earlier: Mapping[str, Record], entry: RenderedEntry) -> bool:
    """Return whether all of a unit's files are known, be it that the unit is gone."""
    units = entry.units
    if name in units:
        return units[name].files is not None
    if not entry.follows_units:
        return False
    if any(unit.reason == FAILED for unit in units.values()):  # the unit may have moved into that one
        return False
    above = next((units[each] for each in _ancestors(name, earlier) if each in units), None)
    roots = [unit for unit in units.values() if unit.parent is None]
    return all(unit.files is not None for unit in ([above] if above else roots))


def _ancestors(name: str, units: Mapping[str, Record]) -> Iterator[str]:
    for _ in units:  # an edited index may hold a circle
        if name not in units or (parent := units[name].parent) is None:
            return
        yield (name := parent)


def _is_own_file(path: str) -> bool:
    parts = path.split("/")
    return path.endswith(".yaml") and "\0" not in path and not {"", ".", "..", ".git"}.intersection(parts)
