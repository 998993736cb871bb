"""Restyle scalars as kustomize does when it converts a resource to JSON and back for a JSON patch."""

import re
from functools import lru_cache
from typing import Any

from krm.kyaml.nodes import bad_key_error, to_json_data
from krm.kyaml.scalars import BadKey, Folded, Quoted, Verbatim, format_float, needs_quotes, parse_plain

_NOT_PLAIN = r"""^([\s#,\[\]{}&*!|>'"%@`]|[-?](\s|$)|---|\.\.\.)|:(\s|$)|\s#|\s$"""
# Line breaks, tabs, and all that Go's YAML escapes, such as emoji.
_NOT_PRINTABLE = "[^ -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]"
_is_name = re.compile(r"\w[\w./-]*", re.ASCII).fullmatch


def through_json(node: Any) -> Any:
    """Return the node as it reads after a trip through JSON. Maps are changed in place."""
    kind = type(node)
    if kind is dict:
        for key, value in node.items():
            if type(key) is BadKey:
                raise bad_key_error(key)
            node[key] = _restyled(value) if type(value) is str else through_json(value)
        return node
    if kind is list:
        return [through_json(value) for value in node]
    if kind is Verbatim or kind is Folded:
        return through_json(to_json_data(node))
    if kind is float or (kind is int and abs(node) >= 10**6):
        return parse_plain(format_float(float(node)))
    return _restyled(str(node)) if isinstance(node, str) else node


@lru_cache(maxsize=4096)
def _restyled(text: str) -> str:
    if _is_name(text) and not needs_quotes(text):
        return text
    is_printable = text.isprintable() if text.isascii() else not re.search(_NOT_PRINTABLE, text)
    return Quoted(text) if not is_printable or needs_quotes(text) or re.search(_NOT_PLAIN, text) else text
