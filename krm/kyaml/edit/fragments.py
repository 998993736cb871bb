"""Write one new value as text that fits into a YAML document that is there already."""

import re
from typing import Any, NamedTuple

from krm.kyaml.scalars import Ambiguous, Quoted, is_null, needs_quotes, text_of
from krm.kyaml.write.writer import format_faithful

_SAFE_IN_FLOW = re.compile(r"[\w/][\w./@=+-]*").fullmatch
_SAFE_WITH_COLONS = re.compile(r"[\w/][\w./@=+-]*(:[\w./@=+-]+)*").fullmatch
# By the flow text of an entry, its block text. An emitter is dear, and most edits repeat across items.
_written: dict[str, str] = {}


class Indents(NamedTuple):
    """How far a map's keys, and a list's dashes, stand to the right of the key above them."""

    keys: int = 2
    dashes: int = 0


USUAL_INDENTS = Indents()


def block_text(
    entry: dict[Any, Any] | list[Any], column: int, *, literals: bool = True, indents: Indents = USUAL_INDENTS
) -> str:
    """A map or list of one entry that starts at `column`, without first indentation or last line break.

    A `|` string may swallow comments or blank lines behind it. Without `literals`, none is written.
    """
    (value,) = entry.values() if isinstance(entry, dict) else entry
    if indents != USUAL_INDENTS and type(value) in (dict, list) and value:
        parts: list[Any] = [{k: v} for k, v in value.items()] if type(value) is dict else [[v] for v in value]
        if isinstance(entry, dict):
            inner = column + (indents.keys if type(value) is dict else indents.dashes)
            head = block_text(dict.fromkeys(entry, 0), column).removesuffix(" 0") + "\n" + " " * inner
        else:
            inner, head = column + 2, "- "
        texts = (block_text(part, inner, literals=literals, indents=indents) for part in parts)
        return head + ("\n" + " " * inner).join(texts)
    flow = flow_text(entry)
    if flow not in _written:
        _written[flow] = format_faithful([entry]).removesuffix("\n").removesuffix("\n...")
    if not literals and "|" in _written[flow]:
        return flow[1:-1] if type(entry) is dict else f"- {flow[1:-1]}"
    return re.sub(r"\n(?=[^\n])", "\n" + " " * column, _written[flow])


def flow_text(value: Any, *, as_json: bool = False) -> str:
    """Any value, on one line."""
    if type(value) is dict:
        keys = [flow_text(text_of(key) if as_json else key, as_json=as_json) for key in value]
        values = [flow_text(each, as_json=as_json) for each in value.values()]
        return "{" + ", ".join(map("{}: {}".format, keys, values)) + "}"
    if type(value) is list:
        return "[" + ", ".join(flow_text(each, as_json=as_json) for each in value) + "]"
    if not isinstance(value, str):
        return "null" if is_null(value) else text_of(value)
    is_plain = type(value) is Ambiguous or (not isinstance(value, Quoted) and not needs_quotes(value))
    return str(value) if is_plain and not as_json and _SAFE_IN_FLOW(value) else _double_quoted(value)


def restyled(value: Any, old_style: str, *, bare_colons: bool) -> str | None:
    """A one-line string in the quotes of the scalar that it replaces, or like it in none, if that is safe."""
    if not isinstance(value, str) or not value.isprintable():
        return None
    if old_style == "'":
        return "'" + value.replace("'", "''") + "'"
    if old_style == '"':
        return _double_quoted(value)
    is_safe = _SAFE_WITH_COLONS if bare_colons else _SAFE_IN_FLOW
    return (
        str(value) if not isinstance(value, Quoted) and is_safe(value) and not needs_quotes(value) else None
    )


def _double_quoted(text: str) -> str:
    import json

    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in quoted)
