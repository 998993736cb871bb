"""The rules for fields that hold a CEL expression.

The parser is large. It is loaded for the first expression, and only what imports this module has it in
its image.
"""

import re
from functools import cache
from typing import Any

from krm.kyaml.model.errors import InputError
from krm.schema.flux.constraints import Constraint, Violations
from krm.schema.flux.rules import Profile, Rule


class Cel(Constraint):
    def __init__(self, *, may_be_empty: bool = True) -> None:
        self.may_be_empty = may_be_empty

    def violations(self, value: str) -> Violations:
        if (value or not self.may_be_empty) and (problem := syntax_error(value)):
            yield InputError("flux-cel", f"is not valid CEL: {problem}")


def cel_rules_of(profile: Profile) -> list[Rule]:
    if profile == "upstream":
        return []
    return [
        Rule("recommended", "spec.dependsOn[].readyExpr", Cel()),
        Rule("recommended", "spec.healthCheckExprs[].current", Cel(may_be_empty=False)),
        Rule("recommended", "spec.healthCheckExprs[].failed", Cel()),
        Rule("recommended", "spec.healthCheckExprs[].inProgress", Cel()),
    ]


@cache
def _environment() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_optional

    # Flux allows the optional syntax: `status.?ready.orValue(false)`.
    return cel.NewEnv(extensions=[ext_optional.ExtOptional()])


def syntax_error(expression: str) -> str | None:
    """Return the first mistake and its place in the expression. Names and types are not checked."""
    try:
        _environment().compile(expression, disable_check=True)
    except RuntimeError as error:
        # The parser's own words can quote the expression.
        place = re.search(r"<input>:(\d+):(\d+)", str(error))
        return f"see line {place[1]}, column {place[2]} of the expression" if place else "it cannot be parsed"
    return None
