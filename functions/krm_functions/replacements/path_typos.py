"""Recognise a field path that is written in another syntax, or is misspelt."""

import re
from typing import Any

from krm.base.suggestion import Suggestion, differ_in_digits_only, nearest
from krm.kyaml.scalars import is_null
from krm.model.resources.fieldpath import MISSING, lookup, split_path
from krm.sdk import InputError

# Their values are strings, so a path cannot create anything below one of their keys.
_STRING_MAPS = ("annotations", "labels", "matchLabels", "nodeSelector")
_BEFORE_A_FILTER = r"(?<=\w)(?=\[)"


def fix_for_path(body: Any, path: str) -> str:
    """Return the fix for a path whose field does not exist, or "" if nothing seems wrong with the path."""
    parts = split_path(path)
    for length, part in enumerate(parts):
        try:
            parent = lookup(body, parts[:length])
        except InputError:
            return ""
        if parent is not MISSING and (type(parent) is not dict or part in parent):
            continue
        if re.fullmatch(r"\w+(\[[^\[\]]+\])+", part):
            fixed = re.sub(r"(?<=\w)\[(\d+|\*)\]", r".\1", path)
            return f"write it as {re.sub(_BEFORE_A_FILTER, '.', fixed)}"
        if not length and "/" in part:
            return 'join the field names with "."'
        keys = [str(key) for key in parent] if type(parent) is dict else []
        rest = ".".join(parts[length:])
        is_in_strings = length and (parts[length - 1] in _STRING_MAPS or _is_data(body, parts[:length]))
        if parts[length + 1 :] and (rest in keys or is_in_strings) and not rest.endswith("]"):
            return f"a key with dots goes in brackets: {'.'.join((*parts[:length], f'[{rest}]'))}"
        match = None if is_in_strings else nearest(part, keys, cutoff=0.92)
        if match and not differ_in_digits_only(match, part):
            return Suggestion(part, match)
    return ""


def null_on_path(body: Any, path: str) -> tuple[str, ...]:
    """Return the start of the path that leads to a null, below which nothing can be created, or ()."""
    parts = split_path(path)
    for length in range(1, len(parts)):
        try:
            if is_null(lookup(body, parts[:length])):
                return parts[:length]
        except InputError:
            break
    return ()


def _is_data(body: Any, parts: tuple[str, ...]) -> bool:
    return body.get("kind") in ("ConfigMap", "Secret") and parts in (("data",), ("stringData",))
