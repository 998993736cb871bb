"""A set of parameters, which becomes one Application, and where each of them was written."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from krm.base.source import Place
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import format_float, printed_text


class StringMap(dict[str, str]):
    """Go's `map[string]string`, such as a cluster's labels. In a template a missing key of it is empty."""


class Parameters(NamedTuple):
    values: Map
    at: Place  # the element, file, pattern or cluster that they come from
    places: Mapping[str, Place]  # by dotted key, for the values that someone wrote out

    def place_of(self, dotted_key: str) -> Place | None:
        """Return where a parameter was written, or None for one that a generator works out."""
        parts = dotted_key.split(".")
        for length in range(len(parts), 0, -1):
            if place := self.places.get(".".join(parts[:length])):
                return place.child(*parts[length:])
        return None


def with_floats(data: Any) -> Any:
    """Return a copy of JSON's data in which every number is a float, as Go reads it."""
    if type(data) is dict:
        return {key: with_floats(value) for key, value in data.items()}
    if type(data) is list:
        return [with_floats(value) for value in data]
    return float(data) if type(data) is int else data


def flattened(values: Map) -> dict[str, str]:
    """Return every scalar as text, under its dotted key."""
    return dict(_flat_items(values, ""))


def _flat_items(data: Any, prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        if isinstance(value, (dict, list)):
            yield from _flat_items(value, f"{prefix}{key}.")
        elif type(value) is tuple:
            yield f"{prefix}{key}", f"[{' '.join(value)}]"
        elif type(value) is float:
            yield f"{prefix}{key}", format_float(value)
        else:
            yield f"{prefix}{key}", "<nil>" if value is None else printed_text(value)


def normalize(name: str) -> str:
    """Return `name` as Argo CD makes it fit for a DNS name."""
    return re.sub(r"[^-a-z0-9.]", "-", name.lower())[:253].strip("-.")
