"""A `Place` as text, so that a function in another process can point at the user's true file and line.

A pointer is a JSON list of hops. The first is a path in the request, such as `["functionConfig", "patch"]`.
Where the value there is a text of its own (an inline patch, an inlined file), the next hop is
`[document, path, mark]` within that text.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from krm.base.source import NOWHERE, Path, Place, Source
from krm.kyaml.nodes import named_step
from krm.model.resources.resource import Resource
from krm.model.typed.model import Model, Text, fields_of


def pointer_to(place: Place | None, request: Source) -> str:
    """Return the pointer to a place, or an empty text if the place does not lie in the request."""
    hops: list[Any] = []
    while place is not None and place.source is not None:
        if place.source is request:
            return json.dumps([path_of(place), *reversed(hops)])
        hops.append([place.document, place.path, place.mark])
        place = place.source.inside or Place(request, 0, ("functionConfig", "inlined", place.source.name))
    return ""


def path_of(place: Place) -> Path:
    """Return the path of a place, also of one that is known only by its line and column."""
    if place.mark is None or place.source is None:
        return place.path
    path: list[str | int] = []
    level: Mapping[Any, Any] = dict(enumerate(place.source.outlines))
    while begun := [key for key, child in level.items() if (child.line, child.column) <= place.mark]:
        path.append(begun[-1])
        level = level[begun[-1]].children
    return tuple(path[1:])


def follow(pointer: str, items: Sequence[Resource], config: Model) -> Place:
    """Return where the user wrote the part of the request that `pointer` means."""
    path, *hops = json.loads(pointer)
    value: Any = {"items": items, "functionConfig": config}
    place = NOWHERE
    for part in path:
        value, place = _child(value, part), place.child(named_step(value, part))
        if isinstance(value, Resource) or (isinstance(value, (Model, Text)) and value.at.source):
            place = value.at
    for document, inner_path, mark in hops:
        text = value if isinstance(value, str) else ""
        source = value if isinstance(value, Source) else Source.embedded(text, place)
        value, place = None, Place(source, document, tuple(inner_path), (mark[0], mark[1]) if mark else None)
    return place


def _child(value: Any, part: str | int) -> Any:
    if isinstance(value, Resource):
        value = value.body
    if isinstance(value, Model):
        return next((getattr(value, f.attribute) for f in fields_of(type(value)) if f.key == part), None)
    if isinstance(value, Mapping):
        return value.get(part)
    if isinstance(value, (list, tuple)) and isinstance(part, int) and part < len(value):
        return value[part]
    return None
