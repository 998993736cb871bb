"""Evaluate the CEL of an admission policy, with a third answer for what only the server could tell."""

import re
from enum import Enum
from functools import cache
from typing import Any

from cel_expr_python import cel

from krm.apiserver.cel.library import REFUSING_ERRORS, environment
from krm.kyaml.nodes import Map

_NAMES = ("object", "oldObject", "params", "request", "namespaceObject")
_VARIABLE = re.compile(r"(?<![\w.])variables\s*\.\s*(\w+)")
_HAS_VARIABLE = re.compile(r"(?<![\w.])has\(\s*(variables\.\w+)\s*\)")
_USER = re.compile(r"(?<![\w.])request\s*\.\??\s*(?:userInfo|options)\b")
# An error, which `&&` and `||` overrule wherever the other operand decides, just as they would an unknown.
_UNKNOWN_VALUE = "dyn({'': 0}['unknown to krm'])"

Variables = tuple[tuple[str, str], ...]
"""The name and the expression of each of a policy's variables, in their order."""


class NoValue(Enum):
    ERROR = "the server's evaluation fails too"
    UNKNOWN = "it needs what only the server has, or a function that krm lacks"


def evaluate(expression: str, variables: Variables, data: Map) -> Any:
    """Return an expression's value or a `NoValue`. `data` lacks the names whose values are not known."""
    program, has_unknown = _compile(expression, variables, frozenset(_NAMES).difference(data))
    if program is None:
        return NoValue.UNKNOWN
    try:
        result = program.eval(data=data)
    except RuntimeError:  # such as too many iterations
        return NoValue.UNKNOWN
    if result.type() != cel.Type.ERROR:
        return result.value()
    return (
        NoValue.ERROR if re.search(REFUSING_ERRORS, result.value()) and not has_unknown else NoValue.UNKNOWN
    )


@cache
def _compile(source: str, variables: Variables, absent: frozenset[str]) -> tuple[Any, bool]:
    """Return the program, or None, and whether it reads something unknown."""
    for name, expression in reversed(variables):  # `cel.bind` is lazy, as the server's variables are
        if name in _VARIABLE.findall(source):
            source = f"cel.bind(variables_{name}, dyn({expression}\n), ({source}\n))"
    source = _HAS_VARIABLE.sub(r"([\1].size() == 1)", source)  # true, unless the variable ends in an error
    source = _USER.sub(_UNKNOWN_VALUE, _VARIABLE.sub(r"variables_\1", source))
    for name in absent:
        source = re.sub(rf"(?<![\w.]){name}\b", _UNKNOWN_VALUE, source)
    try:
        return environment(_NAMES).compile(source), _UNKNOWN_VALUE in source
    except RuntimeError:
        return None, True
