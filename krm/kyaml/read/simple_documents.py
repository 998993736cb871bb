"""Read the texts that need none of the parser's choices, in a fraction of its time.

Most manifests are block maps and lists with one value on each line, and most of their lines recur. So each
distinct line is split once. A text with anything else in it, or with a mistake, is left to the parser.
"""

import re
from functools import lru_cache
from itertools import islice
from typing import Any

from krm.base.source import Place, Source
from krm.kyaml.nodes import copy
from krm.kyaml.scalars import BLANK, Ambiguous, Quoted, Verbatim, parse_plain

_QUOTED = r""""[^"\\]*"|'[^']*'"""
_START = r" *(?:-(?: +|$))?(?:[\w/][\w./-]*:(?: +|$))?"
_PLAIN = r"""(?:[^-\s"'|>\[\]{}&*!%@`,?:#]|-(?=\S))(?:[^ :]|:(?=\S)| +(?=[^ #]))*"""
# The lookahead keeps the start whole, so that no part of it is tried as a value.
_LINE = re.compile(
    rf"(?=({_START}))\1(?:({_QUOTED}|\|-?|[\[{{][^#]*[\]}}])|({_PLAIN}))?(?: *|(?: +|(?<= )|^)#.*)"
).fullmatch
_FLOW_TOKENS = re.compile(rf"[\w/.][\w/.=@+-]*|: |{_QUOTED}|[^ ]").findall
_LONGEST_LINE = 1000  # the parser refuses a longer key, and is faster at a longer value
_DEEPEST = 20
_MOST_LINES = 50_000
# What a line holds after its dash and its key.
_SCALAR, _NOTHING, _FLOW, _LITERAL, _PLACED = range(5)
# The level of the dash's list or 0, the level of the key's map, the key, the kind of value, and the value.
# A list may stand in the column of its key, so its level is odd and that of a map even.
_Line = tuple[int, int, str, int, Any]
_EMPTY: _Line = (0, 0, "", _NOTHING, BLANK)
_lines: dict[str, _Line] = {}


class _NotSimple(Exception):
    pass


def read_simple(source: Source) -> list[tuple[Any, Place]] | None:
    """Return what the reader would make of the parser's events, or None if the text is not simple."""
    if len(_lines) > _MOST_LINES:
        _lines.clear()
    try:
        documents = _documents(source)
    except _NotSimple:
        return None
    return [(each, Place(source, index)) for index, each in enumerate(documents) if each is not BLANK]


def _documents(source: Source) -> list[Any]:
    lines = source.text.split("\n")
    documents: list[Any] = [BLANK]
    has_marker = False
    # `slot` is where in `node` a deeper line would put its map or list, or None if there is a value already.
    node: Any = documents
    slot: Any = -1
    level = 0
    parents: list[tuple[Any, int]] = []
    numbered, known = enumerate(lines, 1), _lines.get
    for number, text in numbered:
        if (line := known(text)) is None:
            if text == "---":
                if has_marker or documents[-1] is not BLANK:
                    documents.append(BLANK)
                node, slot, level, parents, has_marker = documents, -1, 0, [], True
                continue
            line = _lines[text] = _split(text)
        if line is _EMPTY:
            continue
        list_level, map_level, key, kind, value = line
        wanted = list_level or map_level
        if wanted > level:
            if slot is None or len(parents) > _DEEPEST:
                raise _NotSimple
            parents.append((node, level))
            node[slot] = node = [] if list_level else {}
            level = wanted
        elif wanted < level:
            while wanted < level:
                node, level = parents.pop()
            if wanted != level:
                raise _NotSimple
        if kind > _NOTHING:
            if kind == _FLOW:
                value = copy(value)
            elif kind == _PLACED:
                value = _placed(value[0], Place(source, mark=(number, value[1])))
            else:
                value, length = _literal(lines, number, (map_level or list_level) // 2, value)
                next(islice(numbered, length - 1, None))
        if not key:
            node.append(value)
        elif list_level:
            parents.append((node, level))
            node.append(entry := {key: value})
            node, level = entry, map_level
        elif key in node:
            raise _NotSimple
        else:
            node[key] = value
        slot = key or -1 if kind == _NOTHING else None
    return documents


def _split(text: str) -> _Line:
    if len(text) > _LONGEST_LINE or not text.isprintable() or not (match := _LINE(text)):
        raise _NotSimple
    start, written, plain = match.groups("")
    list_level, map_level, key = _start(start)
    if not (list_level or key):
        if written or plain:
            raise _NotSimple
        return _EMPTY
    if plain:
        value = parse_plain(plain)
        if _needs_place(value):
            return list_level, map_level, key, _PLACED, (plain, len(start) + 1)
        return list_level, map_level, key, _SCALAR, value
    if not written:
        return list_level, map_level, key, _NOTHING, BLANK
    if written[0] == "|":
        return list_level, map_level, key, _LITERAL, "" if written == "|-" else "\n"
    if written[0] in "\"'":
        return list_level, map_level, key, _SCALAR, Quoted(written[1:-1])
    tokens = ["", *reversed(_FLOW_TOKENS(written))]
    value = _flow(tokens, 0)
    if tokens != [""]:
        raise _NotSimple
    return list_level, map_level, key, _FLOW, value


@lru_cache(maxsize=4096)
def _start(text: str) -> tuple[int, int, str]:
    """Return the levels and the key of a line that starts with this indentation, dash and key."""
    key = text.lstrip("- ")
    dash_column, key_column = text.find("-", 0, len(text) - len(key)) + 1, len(text) - len(key) + 1
    key = key.rstrip(": ")
    return dash_column and 2 * dash_column + 1, 2 * key_column if key else 0, key and _key(key)


@lru_cache(maxsize=4096)
def _key(token: str) -> str:
    if type(_word(token)) is not str:
        raise _NotSimple
    return token


@lru_cache(maxsize=4096)
def _word(token: str) -> Any:
    """Return the scalar that one token is."""
    if len(token) > 1 and token[0] in "\"'":
        return Quoted(token[1:-1])
    if not (token[:1].isalnum() or token[:1] in ("/", ".", "_")) or _needs_place(value := parse_plain(token)):
        raise _NotSimple
    return value


def _needs_place(value: Any) -> bool:
    return type(value) is Ambiguous or (type(value) is Verbatim and value.tag not in ("null", "bool"))


def _placed(text: str, at: Place) -> Any:
    value = parse_plain(text)
    value.at = at
    return value


def _flow(tokens: list[str], depth: int) -> Any:
    """Take a map or list off the end of the tokens, which are reversed and have an empty one below them."""
    if depth > _DEEPEST:
        raise _NotSimple
    take = tokens.pop
    is_map = take() == "{"
    node: Any = {} if is_map else []
    end = "}" if is_map else "]"
    after = take() if tokens[-1] == end else ","
    while after == ",":
        if is_map and ((key := _key(take())) in node or take() != ": "):
            raise _NotSimple
        value = _flow(tokens, depth + 1) if tokens[-1] in ("[", "{") else _word(take())
        if is_map:
            node[key] = value
        else:
            node.append(value)
        after = take()
    if after != end:
        raise _NotSimple
    return node


def _literal(lines: list[str], start: int, parent_column: int, end: str) -> tuple[Quoted, int]:
    """Return the `|` block that begins at `lines[start]`, and the number of its lines."""
    first = lines[start] if start < len(lines) else ""
    width = len(first) - len(first.lstrip(" "))
    if width < parent_column or width == len(first):
        raise _NotSimple
    indent, content, stop = " " * width, [], start
    while stop < len(lines) and (not lines[stop] or lines[stop].startswith(indent)):
        content.append(lines[stop][width:])
        stop += 1
    # A shorter line of spaces does not end the block, and the last line of a text has no line break.
    is_unusual = lines[stop].isspace() if stop < len(lines) else bool(lines[-1])
    if is_unusual or not "".join(content).isprintable():
        raise _NotSimple
    return Quoted("\n".join(content).rstrip("\n") + end), len(content)
