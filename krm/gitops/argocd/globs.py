"""The three kinds of glob that Argo CD uses, each turned into a regular expression."""

import re
from collections.abc import Callable
from functools import cache

Matcher = Callable[[str], bool]

_TOKEN = re.compile(r"\\.|\*\*/|\*+|\[[!^]?[^]]+\]|.", re.DOTALL)
_WITHIN_SEGMENT = {"*": "[^/]*", "**/": "[^/]*/", "?": "[^/]"}
_ACROSS_SEGMENTS = {"*": ".*", "**/": ".*/", "?": "."}
_ALTERNATIVES = {"{": "(?:", ",": "|", "}": ")"}


def segment_glob(pattern: str) -> Matcher:
    """Return a test like Go's `path.Match`, where `*` stays within a segment."""
    return _matcher(_expression(pattern, _WITHIN_SEGMENT, negations="^"))


def git_pathspec(pattern: str) -> Matcher:
    """Return a test like `git ls-files`: `*` crosses `/`, and a folder stands for all below it."""
    matches = _matcher(_expression(pattern, _ACROSS_SEGMENTS))
    folder = "" if pattern == "." else pattern.removesuffix("/") + "/"
    return lambda path: path == pattern or path.startswith(folder) or matches(path)


def directory_glob(pattern: str) -> Matcher:
    """Return a test for `include` and `exclude`: `*` crosses `/`, and `{a,b}` gives alternatives."""
    return _matcher(_expression(pattern, _ACROSS_SEGMENTS | _ALTERNATIVES, negations="!"))


def value_files_glob(pattern: str) -> Matcher:
    """Return a test for `valueFiles`: `**/` is any number of folders, and `{a,b}` gives alternatives."""
    return _matcher(_expression(pattern, _WITHIN_SEGMENT | _ALTERNATIVES | {"**/": "(?:.*/)?"}))


def _expression(pattern: str, wildcards: dict[str, str], negations: str = "!^") -> str:
    parts, depth = [], 0
    for token in _TOKEN.findall(pattern):
        token = "*" if set(token) == {"*"} else token
        if token in wildcards and (depth or token not in ",}"):
            depth += (token == "{") - (token == "}")
            parts.append(wildcards[token])
        elif token[0] == "[" and len(token) > 2:
            is_negated = token[1] in negations
            members = "".join(c if c == "-" else _literal(c) for c in token[1 + is_negated : -1])
            parts.append(f"[{'^' * is_negated}{members}]")
        else:
            parts.append(_literal(token[-1]))
    return "(?s)" + "".join(parts)


def _literal(character: str) -> str:
    return character if character.isalnum() else f"\\x{{{ord(character):x}}}"


@cache
def _matcher(expression: str) -> Matcher:
    import re2  # many stars would take `re` exponential time

    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(expression, options)
    except re2.error:
        return lambda path: False  # as in Argo CD, a malformed glob matches nothing
    return lambda path: compiled.fullmatch(path.encode(errors="replace").decode()) is not None
