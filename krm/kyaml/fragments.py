"""Write one new value as text that fits into a YAML document that is there already."""

import json
import re
from typing import Any

from krm.kyaml.scalars import Ambiguous, Quoted, is_null, needs_quotes, text_of
from krm.kyaml.writer import format_faithful

_SAFE_IN_FLOW = re.compile(r"[\w/][\w./@=+-]*").fullmatch


def block_text(entry: dict[Any, Any] | list[Any], column: int, *, literals: bool = True) -> str:
    """A map or list of one entry that starts at `column`, without first indentation or last line break.

    A `|` string may swallow comments or blank lines behind it. Without `literals`, none is written.
    """
    text = format_faithful([entry]).removesuffix("\n").removesuffix("\n...")
    if not literals and "|" in text:
        return flow_text(entry)[1:-1] if type(entry) is dict else f"- {flow_text(entry[0])}"
    return re.sub(r"\n(?=[^\n])", "\n" + " " * column, text)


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
    is_plain = type(value) is Ambiguous or (type(value) is not Quoted and not needs_quotes(value))
    return str(value) if is_plain and not as_json and _SAFE_IN_FLOW(value) else _double_quoted(value)


def requoted(value: Any, old_style: str) -> str | None:
    """A one-line string in the quotes of the scalar that it replaces, if that had any."""
    if not isinstance(value, str) or not value.isprintable():
        return None
    if old_style == "'":
        return "'" + value.replace("'", "''") + "'"
    return _double_quoted(value) if old_style == '"' else None


def _double_quoted(text: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() or c > "\uffff" else f"\\u{ord(c):04x}" for c in quoted)
