"""The reasons for which a result's context changes its severity. What the user asks is left to `settle`.

result = adjust_severity(result, "expected")
"""

from typing import Literal, Protocol, Self, TypeVar

from krm.base.errors import Severity

Reason = Literal[
    "expected",
    "judged-elsewhere",
    "peer-accepts",
    "uncertain",
    "unmatched-in-every-use",
    "controller-differs",
    "in-a-component",
    "nothing-rendered",
    "worked-at-base",
]

# For each reason: the severities that it changes, and what they become.
_CHANGES: dict[Reason, dict[Severity, Severity]] = {
    # It is normal in this place, as is an entry of a component that matches nothing.
    "expected": {"warning": "info"},
    # It concerns a part that was built alone, or something outside what the command was asked about.
    "judged-elsewhere": {"error": "info", "warning": "info"},
    # The tool that `--compat` imitates, or the controller, goes on regardless.
    "peer-accepts": {"error": "warning"},
    # It rests on something that krm cannot see, or must not fail a run that used to pass.
    "uncertain": {"error": "warning"},
    # An entry of a component matches nothing in any build that uses the component.
    "unmatched-in-every-use": {"info": "warning"},
    # The controller that deploys this does otherwise, so a departure from kustomize matters.
    "controller-differs": {"info": "warning"},
    # An overlay may override what came before it, but components are meant to add up.
    "in-a-component": {"info": "warning"},
    # It is why the output is empty, and empty output would read as "delete everything".
    "nothing-rendered": {"info": "error", "warning": "error"},
    # Other values might mend the chart, but it needed none before the change.
    "worked-at-base": {"info": "warning"},
}


class _HasSeverity(Protocol):
    @property
    def severity(self) -> Severity: ...

    def _replace(self, *, severity: Severity) -> Self: ...


R = TypeVar("R", bound=_HasSeverity)


def adjust_severity(result: R, reason: Reason) -> R:
    """Return the result, or another named tuple with a `severity`, as severe as the reason makes it."""
    severity = _CHANGES[reason].get(result.severity)
    return result._replace(severity=severity) if severity else result
