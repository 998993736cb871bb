"""What only a running Argo CD can know."""

from krm.gitops.units import Unit
from krm.items.results import Result, Severity
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.source import Place

# What is missing is only not at hand here, so `check` counts such units and does not warn of each.
OUT_OF_SIGHT = ("argocd-source-unmapped", "chart-unavailable")
# These concern many units alike, or nothing that is deployed, so each unit has only a note.
_NOTES = ("argocd-clusters-unknown", "argocd-helm-disabled", "argocd-fragment")
GAP_CODES = (
    *OUT_OF_SIGHT,
    *_NOTES,
    "argocd-not-expanded",
    "argocd-revision-unknown",
    "template-unpredictable",
)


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
    severity: Severity = "info" if gap.code in _NOTES else "warning"
    unit.results.append(Result(severity, gap.code, message, gap.at, gap.help, unit.declaration))


def helm_disabled(at: Place | None) -> NotExpanded:
    return NotExpanded("a chart needs --enable-helm", at, code="argocd-helm-disabled")


def require_whole(unit: Unit) -> None:
    """Raise NotExpanded for a declaration that nothing renders and that lacks what only a patch may lack."""
    spec = unit.declaration.body.get("spec")
    fields = set(spec) if type(spec) is dict else set()
    if unit.declaration.kind == "ApplicationSet":
        is_whole = {"generators", "template"} <= fields
    else:
        is_whole = "destination" in fields or {"project", "source"} <= fields
    if not is_whole and unit.parent is None:
        raise NotExpanded("it is incomplete, like a patch", unit.declaration.at, code="argocd-fragment")
