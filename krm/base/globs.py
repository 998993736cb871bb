"""The globs of Go's libraries and of git, translated for RE2, where many stars still take linear time."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from krm.base.lazy_patterns import lazy_pattern

Matcher = Callable[[str], bool]

_TOKEN = lazy_pattern(r"\\.|\*\*/|\*+|\[[!^]?(?:\\.|[^\\\]])+\]|.", re.DOTALL)
_GOBWAS_SIGN = lazy_pattern(r"[*?\[\\{]")
_RANGE = lazy_pattern(r"(\\.|.)(?:-(\\.|.))?", re.DOTALL)
_MEMBER = r"(?:\\.|[^\\\]-])"
_WELL_FORMED = rf"(?s)(?:\\.|[^\\\[]|\[(?:\^|(?!\^))(?:{_MEMBER}(?:-{_MEMBER})?)+\])*"
_WITHIN_SEGMENT = {"*": "[^/]*", "**/": "[^/]*/", "?": "[^/]"}
_ACROSS_SEGMENTS = {"*": ".*", "**/": ".*/", "?": "."}
_ALTERNATIVES = {"{": "(?:", ",": "|", "}": ")"}


def has_wildcard(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[\\")


def is_well_formed(pattern: str) -> bool:
    """Return whether Go's `path.Match` takes the pattern."""
    return bool(re.fullmatch(_WELL_FORMED, pattern))


def segment_glob(pattern: str) -> Matcher:
    """Return a test like Go's `path.Match`, where `*` stays within a segment."""
    if not has_wildcard(pattern):
        return lambda path: path == pattern
    return _matcher(_expression(pattern, _WITHIN_SEGMENT, "^")) if is_well_formed(pattern) else _no_match


def git_pathspec(pattern: str) -> Matcher:
    """Return a test like `git ls-files`: `*` crosses `/`, and a folder stands for all below it."""
    matches = _matcher(_expression(pattern, _ACROSS_SEGMENTS, "!^"))
    folder = "" if pattern == "." else pattern.removesuffix("/") + "/"
    return lambda path: path == pattern or path.startswith(folder) or matches(path)


def directory_glob(pattern: str) -> Matcher:
    """Return a test like gobwas/glob's: `*` crosses `/`, and `{a,b}` gives alternatives."""
    return _gobwas_glob(pattern, _ACROSS_SEGMENTS)


def url_glob(pattern: str) -> Matcher:
    """Return a test like gobwas/glob's with the separator `/`, which `**` crosses and `*` does not."""
    return _gobwas_glob(pattern, _WITHIN_SEGMENT | {"**": ".*", "**/": ".*/"})


def value_files_glob(pattern: str) -> Matcher:
    """Return a test like doublestar's: `**/` is any number of folders, and `{a,b}` gives alternatives."""
    return _matcher(_expression(pattern, _WITHIN_SEGMENT | _ALTERNATIVES | {"**/": "(?:.*/)?"}, "!^"))


def prefix_length(text: str, pattern: str, *, longest: bool) -> int | None:
    """Return the length of the prefix that matches, where `*` crosses `/`. None for a huge pattern."""
    star = ".*" if longest else ".*?"
    if not is_well_formed(pattern):
        return 0
    if not (compiled := _compiled(_expression(pattern, {"*": star, "**/": f"{star}/", "?": "."}, "^"))):
        return None
    match = compiled.match(text.encode(errors="replace").decode())
    return match.end() if match else 0


def _gobwas_glob(pattern: str, wildcards: dict[str, str]) -> Matcher:
    if not _GOBWAS_SIGN.search(pattern):
        return lambda text: text == pattern
    return _matcher(_expression(pattern, wildcards | _ALTERNATIVES, "!"))


def _expression(pattern: str, wildcards: Mapping[str, str], negations: str) -> str:
    parts, depth = [], 0
    for token in _TOKEN.findall(pattern):
        token = "*" if set(token) == {"*"} and token not in wildcards else token
        if token in wildcards and (depth or token not in ",}"):
            depth += (token == "{") - (token == "}")
            parts.append(wildcards[token])
        elif token[0] == "[" and len(token) > 2:
            is_negated = token[1] in negations
            parts.append(_character_class(token[1 + is_negated : -1], is_negated))
        else:
            parts.append(_literal(token[-1]))
    return "(?s)" + "".join(parts)


def _character_class(text: str, is_negated: bool) -> str:
    ranges = [(low[-1], (high or low)[-1]) for low, high in _RANGE.findall(text)]
    members = "".join(f"{_literal(low)}-{_literal(high)}" for low, high in ranges if low <= high)
    return f"[{'^' * is_negated}{members}]" if members else "." if is_negated else r"[^\s\S]"


def _literal(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"


def _matcher(expression: str) -> Matcher:
    if not (compiled := _compiled(expression)):
        return _no_match
    return lambda path: compiled.fullmatch(path.encode(errors="replace").decode()) is not None


def _no_match(path: str) -> bool:
    """Go's callers drop the error of a malformed glob, so it matches nothing."""
    return False


@cache
def _compiled(expression: str) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(expression, options)
    except re2.error:
        return None
