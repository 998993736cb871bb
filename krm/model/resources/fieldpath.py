"""Dotted field paths, as replacements write them: `spec.containers.[name=app].args.0`."""

from functools import cache
from typing import Any

from krm.base.errors import InputError
from krm.kyaml.scalars import Quoted, QuotedByPatch, describe_type, is_null, parse_plain, text_of
from krm.model.resources.fieldspec import split_escaped
from krm.model.resources.patterns import occurs

# A container and a key or index in it.
Slot = tuple[Any, Any]


class _Missing:
    """No value, as opposed to null."""


MISSING = _Missing()


@cache
def split_path(path: str) -> tuple[str, ...]:
    parts: list[str] = []
    pieces = iter(split_escaped(path, "."))
    for part in pieces:
        if part.startswith("[") and not part.endswith("]"):
            while not part.endswith("]") and (following := next(pieces, None)) is not None:
                part += "." + following
            part = part if "=" in part else part.strip("[]")
        parts.append(part)
    return tuple(parts)


def lookup(node: Any, parts: tuple[str, ...]) -> Any:
    """Return the one value at a path, or MISSING. `[key=value]` takes the first element that equals it."""
    for part in filter(None, (part.strip() for part in parts)):
        if node is MISSING or is_null(node):
            return MISSING
        if part == "*":
            raise InputError("field-path", '"*" can only be used in a target')
        if _is_index(part) or part == "-":
            elements = _expect(list, node, part)
            index = len(elements) - 1 if part == "-" else int(part)
            node = elements[index] if 0 <= index < len(elements) else MISSING
        elif _is_filter(part):
            key, wanted = _split_filter(part)
            found = (e for e in _expect(list, node, part) if _filter_text(e, key, quotes=False) == wanted)
            node = next(found, MISSING)
        else:
            node = _expect(dict, node, part).get(part, MISSING)
    return node


def find_slots(node: Any, parts: tuple[str, ...], created: Any = MISSING) -> list[Slot]:
    """Return every place that a path matches. `*` takes all elements, and `[key=value]` is a pattern.

    Given `created`, what is missing on the way is made, and a missing last field is set to that.
    """
    part, rest = parts[0], parts[1:]
    if is_null(node):
        return []
    if _is_filter(part):
        return _filtered_slots(_expect(list, node, part), parts, created)
    keys: list[Any]
    if part == "*":
        keys = list(range(len(_expect(list, node, part))))
    elif _is_index(part):
        if len(_expect(list, node, part)) == int(part) and created is not MISSING:
            node.append(_empty_for(rest, created))
        if int(part) >= len(node):
            raise InputError("field-path", f"index {part} is past the end of a list of {len(node)}")
        keys = [int(part)]
    else:
        if part not in _expect(dict, node, part) and created is not MISSING:
            node[part] = _empty_for(rest, created)
        keys = [part] if part in node else []
    return _descend(node, keys, rest, created)


def _descend(node: Any, keys: list[Any], rest: tuple[str, ...], created: Any) -> list[Slot]:
    if not rest:
        return [(node, key) for key in keys]
    return [slot for key in keys for slot in find_slots(node[key], rest, created)]


def _filtered_slots(elements: list[Any], parts: tuple[str, ...], created: Any) -> list[Slot]:
    key, pattern = _split_filter(parts[0])
    texts = (_filter_text(element, key, quotes=True) for element in elements)
    indexes = [index for index, text in enumerate(texts) if text is not None and occurs(pattern, text)]
    slots = _descend(elements, indexes, parts[1:] if key else (), created)
    if slots or created is MISSING:
        return slots
    elements.append({key: parse_plain(pattern)} if key else parse_plain(pattern))
    return _descend(elements, [len(elements) - 1], parts[1:] if key else (), created)


def _filter_text(element: Any, key: str, *, quotes: bool) -> str | None:
    if key and (type(element) is not dict or key not in element):
        return None
    value = element[key] if key else element
    # In a target kustomize searches the value as printed, quotes and all.
    return f'"{value}"' if quotes and type(value) in (Quoted, QuotedByPatch) else text_of(value)


def _empty_for(rest: tuple[str, ...], created: Any) -> Any:
    if not rest:
        return created
    return [] if _is_index(rest[0]) or _is_filter(rest[0]) else {}


def _is_index(part: str) -> bool:
    return part.isascii() and part.isdigit() and len(part) < 19


def _is_filter(part: str) -> bool:
    return part.startswith("[") and part.endswith("]")


def _split_filter(part: str) -> tuple[str, str]:
    key, equals, value = part[1:-1].partition("=")
    if not equals:
        raise InputError("field-path", f'"{part}" must have the form [field=value]')
    return key, value


def _expect(kind: type, node: Any, part: str) -> Any:
    if type(node) is not kind:
        raise InputError(
            "field-path", f'"{part}" needs {describe_type(kind())}, but finds {describe_type(node)}'
        )
    return node
