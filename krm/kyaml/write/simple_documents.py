"""Print the documents that need none of the emitter's choices, in a fraction of its time.

Most manifests hold only names, numbers and paths. Those are never folded or escaped, so their text is just
indentation, keys and values. A document with any other scalar is left to the emitter.
"""

from functools import lru_cache
from typing import Any

from krm.kyaml.scalars import needs_quotes, text_of
from krm.kyaml.write.key_order import sort_keys

_STARTS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_$")
_CHARACTERS = _STARTS | frozenset("-.:=@+,(){}")
# The emitter writes a longer key in another form.
_LONGEST = 128


class _NotSimple(Exception):
    pass


def format_simple(document: Any) -> str | None:
    """Return the text that the emitter would print, or None if the document is not simple."""
    if type(document) is not dict or not document:
        return None
    lines: list[str] = []
    try:
        _add_map(lines, document, "", "")
    except _NotSimple:
        return None
    return "".join(lines)


def _add_map(lines: list[str], node: dict[Any, Any], start: str, indent: str) -> None:
    """Add the map's lines. The first begins with `start`, which may hold the dash of a list."""
    for key, key_text in _key_texts(tuple(node)):
        value = node[key]
        if type(value) is str:
            lines.append(f"{start}{key_text}: {_string_text(value)}\n")
        elif type(value) is dict and value:
            lines.append(f"{start}{key_text}:\n")
            inner = indent + "  "
            _add_map(lines, value, inner, inner)
        elif type(value) is list and value:
            lines.append(f"{start}{key_text}:\n")
            _add_list(lines, value, indent)
        else:
            lines.append(f"{start}{key_text}: {_scalar(value)}\n")
        start = indent


def _add_list(lines: list[str], node: list[Any], indent: str) -> None:
    for element in node:
        if type(element) is dict and element:
            _add_map(lines, element, indent + "- ", indent + "  ")
        else:
            lines.append(f"{indent}- {_scalar(element)}\n")


def _scalar(value: Any) -> str:
    if isinstance(value, str):
        return _string_text(value)
    if type(value) in (int, bool) or value is None:
        return text_of(value)
    if type(value) in (dict, list) and not value:
        return str(value)
    raise _NotSimple


# Manifests repeat their strings and their sets of keys.
@lru_cache(maxsize=16_384)
def _string_text(text: str) -> str:
    if len(text) > _LONGEST or not _CHARACTERS.issuperset(text) or text.endswith(":"):
        raise _NotSimple
    if needs_quotes(text):
        return f'"{text}"'
    if text.removeprefix("-").removeprefix("-")[:1] not in _STARTS:  # a flag may start with two dashes
        raise _NotSimple
    return str(text)


@lru_cache(maxsize=4096)
def _key_texts(keys: tuple[Any, ...]) -> list[tuple[str, str]]:
    if not all(isinstance(key, str) and key for key in keys):
        raise _NotSimple
    return [(key, _string_text(key)) for key in sort_keys(keys)]
