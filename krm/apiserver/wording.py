"""Phrases that several messages share."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from krm.apiserver.problems import Problem, bad_value
from krm.base.suggestion import Suggestion, nearest_in_any_case

_MOST_LISTED = 8


def listed(words: Iterable[str], conjunction: str = "or") -> str:
    """Return `a, b or c`. A long list is cut short."""
    *others, last = words
    if len(others) >= _MOST_LISTED:
        others, last = others[: _MOST_LISTED - 1], f"{len(others) - _MOST_LISTED + 2} more"
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def suggestion(word: str, candidates: Iterable[str]) -> str:
    match = nearest_in_any_case(word, candidates)
    return Suggestion(word, match) if match else ""


def not_among(value: Any, allowed: Sequence[Any]) -> Problem:
    """Return the problem of a value that is none of the allowed ones."""
    words = [each if each and type(each) is str else json.dumps(each) for each in allowed]
    help = suggestion(value, words) if type(value) is str and value not in words else ""
    return bad_value(f"must be {listed(words)}", help=help)
