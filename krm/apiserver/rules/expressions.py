"""The rules for the CEL that admission policies, webhooks and CRDs hold. Its types are not checked."""

import re
from collections.abc import Collection, Iterator

from krm.apiserver.cel.syntax import syntax_error
from krm.apiserver.problems import Check, Problem, bad_value, conflict
from krm.apiserver.wording import suggestion

_TEXTS_AND_COMMENTS = r"""(?s)[rR](\"{3}|'{3}|["']).*?\1|(\"{3}|'{3}|["'])(?:\\.|[^\\])*?\2|//[^\n]*"""
# A name that is neither a field nor a function. Before a call it may still be a library, as `sets` is.
_NAME = r"(?<![\w.?])([A-Za-z_]\w*)\b(?!\s*\()"
_BOUND_NAMES = r"\.\s*\w+\s*\(\s*(\w+)\s*,(?:\s*(\w+)\s*,)?"
_KNOWN_NAMES = """true false null in bool bytes double int uint string list map type null_type optional_type
    dyn base64 cel format google ip jsonpatch lists math optional sets strings kubernetes net"""


def expression(variables: str) -> Check:
    """Check that a text is CEL, and reads no other variables than these."""

    def check(source: str) -> Iterator[Problem]:
        if error := syntax_error(source):
            yield bad_value("must be a CEL expression", help=error)
            return
        code = _code_of(source)
        bound = {name for names in re.findall(_BOUND_NAMES, code) for name in names}
        known = {*_KNOWN_NAMES.split(), *variables.split(), *bound}
        if unknown := next((name for name in re.findall(_NAME, code) if name not in known), None):
            yield bad_value(
                "reads a variable that does not exist", help=suggestion(unknown, variables.split())
            )

    return check


def check_fields_read(source: str, variable: str, fields: Collection[str], what: str) -> Iterator[Problem]:
    """Yield a problem if an expression reads a field of `variable` that is not among `fields`."""
    read = re.findall(rf"(?<![\w.?]){variable}\.\??(\w+)\b(?!\s*\()", _code_of(source))
    if unknown := next((name for name in read if name not in fields and "__" not in name), None):
        yield conflict(f"reads {what}", help=suggestion(unknown, fields))


def reads(source: str, variable: str) -> bool:
    return variable in re.findall(_NAME, _code_of(source))


def _code_of(source: str) -> str:
    """Return an expression with a 0 for each text, and without the white space around its dots."""
    code = re.sub(_TEXTS_AND_COMMENTS, lambda match: "" if match[0].startswith("//") else "0", source)
    return re.sub(r"(?<!\w)[bB]0", "0", ".".join(part.strip() for part in code.split(".")))
