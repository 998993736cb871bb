"""Guess what was meant by a field that the schema does not have, or by a value of the wrong type."""

import re
from collections.abc import Iterator
from typing import Any

from krm.apiserver.formats import parse_quantity
from krm.apiserver.shapes import Shape
from krm.apiserver.wording import listed
from krm.base.source import Path, format_path
from krm.base.suggestion import Suggestion, nearest_in_any_case
from krm.kyaml.nodes import Map
from krm.kyaml.scalars import YAML11_BOOLEANS, text_of

_DEEPEST_SEARCH = 4
_HIGHEST_SEARCH = 2
_CONTAINERS: dict[str, type] = {"object": dict, "array": list}
_UNITS = ("Ki", "Mi", "Gi", "Ti", "Pi", "Ei")
# The fields of an older version or of a like kind: a field that tells the map apart, and the right place.
_RENAMED = {
    "stringData": ("binaryData", "data"),
    "serviceName": ("service", "service.name"),
    "servicePort": ("service", "service.port.number"),
}


def hint_for_unknown_field(
    name: str, value: Any, siblings: Map, path: Path, parents: list[Shape]
) -> tuple[str, Path]:
    """Return the likeliest fix, another spelling or another indentation, and the field that was meant.

    `path` leads to the map that holds the field. `parents` has the shape of each map on the way, and its own.
    """
    shape = parents[-1]
    unused = [field for field in shape.properties if field not in siblings]

    def respelt(cutoff: float) -> tuple[str, Path] | None:
        spelling = nearest_in_any_case(name, unused, cutoff)
        return (Suggestion(name, spelling), (*path, spelling)) if spelling else None

    marker, new = _RENAMED.get(name, ("", ""))
    if marker in shape.properties:
        return Suggestion(name, new) if new in unused else f"move it to {new}", (*path, new.partition(".")[0])
    if hint := respelt(0.9):
        return hint
    if home := _home_below(name, value, siblings, shape):
        return f"indent it further: it belongs under {format_path(home)}", (*path, *home, name)
    map_paths = [path[:end] for end, part in enumerate(path) if isinstance(part, str)]
    above = list(zip(parents[-2::-1], reversed(map_paths), strict=False))
    for parent, parent_path in above:
        if _has_field(parent, name, value):
            where = f"under {format_path(parent_path)}" if parent_path else "at the top of the object"
            return f"indent it less: it belongs {where}", (*parent_path, name)
    if hint := respelt(0.75):
        return hint
    if maps := _open_maps_before(name, value, siblings, shape):
        return f"indent it further, if it belongs under {listed(maps)}", (*path, maps[0], name)
    if home := _absent_home(name, value, shape):
        return f"it belongs under {format_path(home)}", (*path, *home, name)
    for parent, parent_path in above[:_HIGHEST_SEARCH]:
        if home := _absent_home(name, value, parent, depth=1):
            return f"it belongs under {format_path((*parent_path, *home))}", (*parent_path, *home, name)
    return respelt(0.6) or ("", ())


def _has_field(shape: Shape, name: str, value: Any) -> bool:
    field = shape.field(name) if name in shape.properties else None
    return field is not None and _fits(value, field)


def _fits(value: Any, shape: Shape) -> bool:
    if shape.type in _CONTAINERS:
        return type(value) is _CONTAINERS[shape.type]
    return shape.type == "any" or type(value) not in (dict, list)


def _earlier_first(name: str, siblings: Map) -> list[str]:
    """Return the other keys, from the nearest one above: a misindented line leaves the block above it."""
    keys = [str(text_of(key)) for key in siblings]
    at = keys.index(name)
    return keys[:at][::-1] + keys[at + 1 :]


def _home_below(name: str, value: Any, siblings: Map, shape: Shape) -> Path:
    """Return the path of the nearest map within the siblings that has such a field, and no other value."""
    level: list[tuple[Path, Any, Shape]] = [
        ((), {key: siblings.get(key) for key in _earlier_first(name, siblings)}, shape)
    ]
    for _ in range(_DEEPEST_SEARCH):
        level = [inner for outer in level for inner in _maps_within(*outer)]
        for path, node, inner_shape in level:
            if node.get(name, value) == value and _has_field(inner_shape, name, value):
                return path
    return ()


def _maps_within(path: Path, node: Map, shape: Shape) -> Iterator[tuple[Path, Any, Shape]]:
    for key, child in node.items():
        field = shape.field(key) if key in shape.properties else None
        if field is None:
            continue
        if field.type == "object" and type(child) is not list:
            # A map whose only field has slipped out is left as null.
            yield (*path, key), child if type(child) is dict else {}, field
        elif field.type == "array" and type(child) is list:
            for index in range(len(child))[::-1][:_DEEPEST_SEARCH]:
                if type(child[index]) is dict:
                    yield (*path, key, index), child[index], field.element()


def _open_maps_before(name: str, value: Any, siblings: Map, shape: Shape) -> list[str]:
    """Return the siblings that take any key, as `labels` does, and such a value."""
    homes = []
    for key in _earlier_first(name, siblings):
        field = shape.field(key) if key in shape.properties else None
        values = field.field(name) if field and not field.properties else None
        if values and _fits(value, values):
            homes.append(key)
    return homes


def _absent_home(name: str, value: Any, shape: Shape, depth: int = 2) -> Path:
    """Return the path to the one field of the schema, up to `depth` levels down, that has such a field."""
    level: list[tuple[Path, Shape]] = [((), shape)]
    for _ in range(depth):
        fields = [((*path, key), outer.field(key)) for path, outer in level for key in outer.properties]
        level = [(path, field) for path, field in fields if field and path != ("status",)]
        homes = [path for path, field in level if _has_field(field, name, value)]
        if homes:
            return homes[0] if len(homes) == 1 else ()
    return ()


def hint_for_type(value: Any, shape: Shape) -> str:
    is_scalar = type(value) in (str, int, float, bool)
    if shape.type == "string" and is_scalar:
        return "put it in quotes"
    if shape.type == "quantity" and type(value) is str:
        number, unit = re.split(r"\s*(?=[A-Za-z]|$)", value[:40], maxsplit=1)
        meant = (
            nearest_in_any_case(f"{unit[:1]}i", _UNITS, cutoff=1)
            if parse_quantity(number) is not None
            else None
        )
        return Suggestion(value, number + meant, f'did you mean the unit "{meant}"?') if meant else ""
    if shape.type in ("integer", "number") and type(value) is str and re.fullmatch(r"-?[0-9.]+", value):
        return "remove the quotes"
    if shape.type == "boolean" and type(value) is str:
        if value.lower() in ("true", "false"):
            return "remove the quotes"
        return "write true or false" if value in YAML11_BOOLEANS else ""
    if shape.type == "array" and value is not None and _fits(value, shape.element()):
        return 'start it with "- " on a line of its own'
    if shape.type == "object" and type(value) is list:
        return 'remove the "- " before its fields'
    if shape.type == "string" and type(value) is dict:
        return 'if it is text with ": " or "{" in it, put it in quotes'
    return ""
