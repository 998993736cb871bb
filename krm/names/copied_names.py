"""Remember where a replacement wrote the name of a resource that is yet to get its hash."""

import json
from collections.abc import Iterator
from contextlib import suppress

from krm.kyaml.model.errors import InputError
from krm.kyaml.model.scalars import text_of
from krm.names.history import COPIED_NAMES
from krm.resources.fieldpath import find_slots, split_path
from krm.resources.resource import Resource


def note_copied_name(resource: Resource, path: str, source: Resource) -> None:
    copies = [*json.loads(resource.marks.get(COPIED_NAMES, "[]")), [path, source.kind, source.name]]
    resource.marks = resource.marks | {COPIED_NAMES: json.dumps(copies)}


def copied_names(resource: Resource) -> Iterator[tuple[tuple[str, ...], str, str, list[str]]]:
    """For each copy: its path, the source's kind and name, and the texts that are at that path now."""
    for path, kind, name in (
        json.loads(resource.marks[COPIED_NAMES]) if COPIED_NAMES in resource.marks else ()
    ):
        with suppress(InputError):  # the field is gone, or lies inside a string
            slots = find_slots(resource.body, split_path(path))
            yield split_path(path), kind, name, [text_of(parent[key]) for parent, key in slots]
