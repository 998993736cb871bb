"""The rules for fields that hold a CEL expression. They stand apart, since the parser is large."""

from krm.apiserver.cel.syntax import syntax_error
from krm.apiserver.flux.constraints import Constraint, Violations
from krm.apiserver.flux.rules import Profile, Rule
from krm.base.errors import InputError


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
