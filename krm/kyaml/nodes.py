"""Whole-tree helpers: copy a document, reach into it, or turn it into JSON's data."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import NamedIndex, Path, Place
from krm.kyaml.folded import refolded
from krm.kyaml.scalars import (
    YAML11_BOOLEANS,
    Ambiguous,
    BadKey,
    Folded,
    Verbatim,
    describe_type,
    is_finite,
    is_null,
    parse_plain,
    printed_text,
    text_of,
)

if TYPE_CHECKING:
    import json

Map = dict[str, Any]


def copy(node: Any) -> Any:
    """A deep copy. Scalars never change, so they are shared."""
    if type(node) is dict:
        twin = node.copy()
        for key, value in node.items():
            if type(value) is dict or type(value) is list:
                twin[key] = copy(value)
        return twin
    if type(node) is list:
        return [copy(v) if type(v) in (dict, list) else v for v in node]
    return node


def dig(node: Any, *path: str | int) -> Any:
    """The value at `path`, or None if anything on the way is missing or of another type."""
    for part in path:
        if type(node) is dict:
            node = node.get(part)
        elif type(node) is list and isinstance(part, int) and part < len(node):
            node = node[part]
        else:
            return None
    return node


def text_at(node: Any, *path: str | int) -> str:
    """The scalar at `path` as it was written. Empty if it is missing, null, a map or a list."""
    found = dig(node, *path)
    return found if type(found) is str else "" if is_null(found) else str(text_of(found))


def map_at(node: Any, *path: str | int) -> Map:
    """The map at `path`, itself and no copy; a new empty one if there is no such map."""
    found = dig(node, *path)
    return found if type(found) is dict else {}


def in_metadata(body: Map, field: str) -> Any:
    """A field of an object's `metadata`, or None."""
    metadata = body.get("metadata")
    return metadata.get(field) if type(metadata) is dict else None


def named_step(node: Any, part: str | int) -> str | int:
    """`part` as a step of a `Place`'s path into `node`."""
    name = dig(node, part, "name")
    if not (isinstance(part, int) and isinstance(name, str)):
        return part
    index = NamedIndex(part)
    index.name = name
    return index


def maps_at(node: Any, *path: str | int) -> list[Map]:
    """The maps in the list at `path`; none if there is no such list."""
    found = dig(node, *path)
    return [element for element in found if type(element) is dict] if type(found) is list else []


def texts_at(node: Any, *path: str | int) -> list[str]:
    """The elements of the list at `path` as texts; none if there is no such list."""
    found = dig(node, *path)
    return list(map(str, found)) if type(found) is list else []


def require_map(node: Any, subject: str, at: Place) -> Map:
    if type(node) is not dict:
        raise InputError("field-type", f"{subject} must be a map, not {describe_type(node)}", at)
    return node


def leaves(node: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Every scalar with its path."""
    if type(node) is dict:
        for key, value in node.items():
            yield from leaves(value, (*path, text_of(key)))
    elif type(node) is list:
        for index, value in enumerate(node):
            yield from leaves(value, (*path, index))
    else:
        yield path, node


def texts_with(parts: str | tuple[str, ...], node: Any) -> list[tuple[Path, str]]:
    """Every string that contains one of the parts, with its path. Far quicker than `leaves` where few do."""
    found: list[tuple[Path, str]] = []
    _add_texts(found, (parts,) if isinstance(parts, str) else parts, node, ())
    return found


def _add_texts(found: list[tuple[Path, str]], parts: tuple[str, ...], node: Any, path: Path) -> None:
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if isinstance(value, str):
            for part in parts:
                if part in value:
                    found.append(((*path, key), value))
                    break
        elif type(value) is dict or type(value) is list:
            _add_texts(found, parts, value, (*path, key))


def holds_a_place(node: Any) -> bool:
    """Return whether a value such as `012` ties a document to the text that it was read from."""
    if type(node) is dict:
        return any(map(holds_a_place, (*node, *node.values())))
    if type(node) is list:
        return any(map(holds_a_place, node))
    return getattr(node, "at", None) is not None


def require_bounded(node: Any) -> None:
    """Refuse a document that copying has grown past the limits: each copy can double it."""
    size, depth, level = 0, 0, [node]
    while level:
        size += sum(1 + len(each) // 64 if isinstance(each, str) else 1 for each in level)
        level = [each for each in level if type(each) in (dict, list)]
        depth += bool(level)
        if size > limits.COPIED_NODES or depth > limits.NESTING_DEPTH:
            message = f"it has more than {limits.COPIED_NODES:,} values or {limits.NESTING_DEPTH} levels"
            raise InputError("limit-exceeded", message)
        level = [child for each in level for child in (each.values() if type(each) is dict else each)]


def bad_key_error(key: BadKey) -> InputError:
    if key.repeated:
        help = 'put "---" between two objects' if key.text in ("apiVersion", "kind") else "remove one of them"
        return InputError("key-repeated", f'the key "{key.text}" appears twice', key.at, help)
    if key.lost_quotes:
        message = f'kustomize cannot print the key "{key.text}" here, since it does not read as a string'
        return InputError("key-not-string", message, key.at, "rename it, or write the object by hand")
    return InputError("key-not-string", f"the key {key.text} is not a string", key.at, f'write "{key.text}"')


def overwritten_keys(node: Any) -> Iterator[BadKey]:
    """Yield the first key of each map that repeats an earlier one with another value."""
    if type(node) is dict:
        repeats = [key for key in node if type(key) is BadKey and key.repeated]
        if differing := [key for key in repeats if node[key] != node.get(key.text)]:
            yield repeats[0] if repeats[0].text in ("apiVersion", "kind") else differing[0]
    for value in node.values() if type(node) is dict else node if type(node) is list else ():
        if type(value) is dict or type(value) is list:
            yield from overwritten_keys(value)


def key_without_quotes(key: str, at: Place) -> str | BadKey:
    """Return a key as kustomize writes one into a map of strings: bare, so that `80` is no string."""
    if not key or isinstance(parse_plain(str(key)), str):
        return key
    return BadKey(key, at, repeated=False, lost_quotes=True)


def require_string_keys(node: Any) -> None:
    """Raise InputError for the first key, at any depth, that is repeated or is no string."""
    for key, value in node.items() if type(node) is dict else enumerate(node) if type(node) is list else ():
        if type(key) is BadKey:
            raise bad_key_error(key)
        require_string_keys(value)


def require_json(node: Any) -> None:
    """Raise the InputError that printing a map or a list would, at a fraction of its cost."""
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if type(key) is BadKey:
            raise bad_key_error(key)
        if (kind := type(value)) is dict or kind is list:
            require_json(value)
        elif kind is Verbatim:
            json_scalar(value)


def json_scalar(scalar: Verbatim) -> Any:
    if scalar.fault:
        raise scalar.fault
    if scalar.tag == "float" and not is_finite(scalar.value):
        message = f"{scalar.text} is not a number that Kubernetes can store"
        raise InputError("value-invalid", message, scalar.at, "put it in quotes if it is text")
    return scalar.value


def to_json_data(node: Any) -> Any:
    """A copy made of JSON's types alone, read as kustomize reads a resource."""
    kind = type(node)
    if kind is dict:
        for key in node:
            if type(key) is BadKey:
                raise bad_key_error(key)
        return {str(k): v if type(v) is str else to_json_data(v) for k, v in node.items()}
    if kind is list:
        return [to_json_data(v) for v in node]
    if kind is Verbatim:
        return json_scalar(node)
    if kind is Folded:
        return refolded(node)
    return str(node) if isinstance(node, str) else node


def to_yaml11_data(node: Any) -> Any:
    """A copy made of JSON's types alone, read as kubectl reads YAML: `yes` is true, a date is its text."""
    kind = type(node)
    if kind is dict:
        return {_yaml11_key(k): to_yaml11_data(v) for k, v in node.items()}
    if kind is list:
        return [to_yaml11_data(v) for v in node]
    if kind is Verbatim:
        return node.text if node.tag == "timestamp" else None if node.tag == "null" else json_scalar(node)
    if kind is Ambiguous:
        return YAML11_BOOLEANS.get(node, str(node))
    return str(node) if isinstance(node, str) else node


def _yaml11_key(key: Any) -> str:
    value = to_yaml11_data(parse_plain(key.text) if type(key) is BadKey else key)
    if value is None:
        raise bad_key_error(key)
    return printed_text(value)


def go_json(data: Any, indent: int | None = None) -> str:
    """JSON's data as Go's encoder writes it: keys sorted, HTML's characters escaped."""
    text = _json_encoder(indent).encode(_whole(data))
    for character in "<>&\u2028\u2029":
        if character in text:
            text = text.replace(character, f"\\u{ord(character):04x}")
    return text


@cache
def _json_encoder(indent: int | None) -> "json.JSONEncoder":
    import json

    separators = (",", ": " if indent else ":")
    return json.JSONEncoder(ensure_ascii=False, sort_keys=True, indent=indent, separators=separators)


def _whole(data: Any) -> Any:
    """Go holds every number as a float, and writes 1.0 as 1."""
    if type(data) is dict:
        return {key: value if type(value) is str else _whole(value) for key, value in data.items()}
    if type(data) is list:
        return [_whole(value) for value in data]
    is_whole = type(data) in (int, float) and abs(data) < 1e21 and float(data).is_integer()
    return int(float(data)) if is_whole else data
