"""Strip a prefix that matches a glob, as Go's `path.Match` reads it. RE2 keeps the time linear."""

import re

from .syntax import SubstitutionError

_MEMBER = r"(\\.|[^\\\]-])"
_RANGE = re.compile(rf"{_MEMBER}(?:-{_MEMBER})?", re.DOTALL)
_TOKEN = re.compile(rf"\*+|\[(?:\^|(?!\^))(?:{_RANGE.pattern})+\]|\\.|[^\\\[]", re.DOTALL)


def without_prefix(text: str, glob: str, *, longest: bool) -> str:
    import re2

    if not glob.strip("*"):  # Flux never takes the empty match
        return text if not glob else "" if longest else text[1:]
    pieces, position = [], 0
    while position < len(glob):
        if not (token := _TOKEN.match(glob, position)):
            return text  # a malformed glob matches nothing
        pieces.append(_translated(token[0], ".*" if longest else ".*?"))
        position = token.end()
    options = re2.Options()
    options.dot_nl, options.log_errors = True, False
    try:
        match = re2.compile("".join(pieces), options).match(text.encode(errors="replace").decode())
    except re2.error:
        raise SubstitutionError("a pattern is too large") from None
    return text[match.end() :] if match else text


def _translated(token: str, star: str) -> str:
    if token[0] == "*":
        return star
    if token[0] != "[":
        return "." if token == "?" else _literal(token[-1])
    negation = "^" if token[1] == "^" else ""
    ranges = [(low[-1], (high or low)[-1]) for low, high in _RANGE.findall(token[1 + len(negation) : -1])]
    members = "".join(f"{_literal(low)}-{_literal(high)}" for low, high in ranges if low <= high)
    return f"[{negation}{members}]" if members else "." if negation else r"[^\s\S]"


def _literal(character: str) -> str:
    return f"\\x{{{ord(character):x}}}"
