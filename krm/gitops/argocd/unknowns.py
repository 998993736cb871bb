"""What only a running Argo CD can know."""

from krm.gitops.units import Unit
from krm.items.results import Result, Severity
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Place

# What is missing is only not at hand here, so `check` counts such units and does not warn of each.
OUT_OF_SIGHT = ("argocd-source-unmapped", "argocd-revision-unknown", "chart-unavailable")
# These concern many units alike, so each unit has only a note.
_SAID_ONCE = ("argocd-clusters-unknown", "argocd-helm-disabled")
GAP_CODES = (*OUT_OF_SIGHT, *_SAID_ONCE, "argocd-not-expanded", "template-unpredictable")


class NotExpanded(InputError):
    """A part that krm cannot render. It is no mistake of the user's, and what it gives is unknown."""

    def __init__(
        self, reason: str, at: Place | None, help: str = "", code: str = "argocd-not-expanded"
    ) -> None:
        super().__init__(code, reason, at, help)


def note_unknown(unit: Unit, gap: NotExpanded) -> None:
    """Record that a part of a unit is missing, and why."""
    unit.unknown = unit.unknown or gap.message
    message = f"{unit} is not expanded: {gap.message}"
    severity: Severity = "info" if gap.code in _SAID_ONCE else "warning"
    unit.results.append(Result(severity, gap.code, message, gap.at, gap.help))


def helm_disabled(at: Place | None) -> NotExpanded:
    return NotExpanded("a chart needs --enable-helm", at, code="argocd-helm-disabled")
