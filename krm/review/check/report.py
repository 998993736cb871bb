"""What `krm check` has found, and how much it has seen."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from krm.base.records import Record
from krm.gitops.core.out_of_reach import REASONS
from krm.kyaml.nodes import Map
from krm.model.items.findings import Finding, by_cause
from krm.model.items.results import printable
from krm.review.styles import counted

_FLUX = "Flux Kustomization"


class UnitCount(NamedTuple):
    noun: str
    unknown: str
    """Why the unit was not rendered. Empty if it was."""


class Counts(Record):
    kustomizations: int = 0
    validated: int = 0
    without_schema: int = 0
    units: dict[object, UnitCount] = {}
    """Keyed by the declaration's place, so that a unit which several clusters share counts once."""
    unbuilt: int = 0
    """How many of the kustomizations neither gave objects nor an error of their own."""

    def add(self, other: "Counts") -> None:
        self.kustomizations += other.kustomizations
        self.unbuilt += other.unbuilt
        self.validated += other.validated
        self.without_schema += other.without_schema
        for origin, unit in other.units.items():
            if origin not in self.units or not unit.unknown:
                self.units[origin] = unit

    def by_noun(self) -> dict[str, tuple[int, int]]:
        """Return for each kind of unit how many there are, and how many of them were not rendered."""
        totals = Counter(unit.noun for unit in self.units.values())
        unknown = Counter(unit.noun for unit in self.units.values() if unit.unknown)
        return {noun: (totals[noun], unknown[noun]) for noun in sorted(totals)}


class Report(NamedTuple):
    findings: Sequence[Finding]
    counts: Counts
    base: str = ""
    """The revision whose findings are left out."""
    older: int = 0
    """How many errors and warnings the base had already."""
    accounts: Sequence[tuple[str, Map]] = ()
    """Since a revision, for each repository: the counts of its changed files, and the data for JSON."""
    suspicions: int = 0
    """How many warnings are notes only for lack of evidence."""

    def total(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in by_cause(self.findings))

    def summary(self) -> str:
        built, unbuilt = self.counts.kustomizations - self.counts.unbuilt, self.counts.unbuilt
        parts = [counted(built, "kustomization") + (f" ({unbuilt} more not built)" if unbuilt else "")]
        for noun, (total, unknown) in self.counts.by_noun().items():
            parts.append(counted(total, noun) + (f" ({unknown} {self._hint(noun)})" if unknown else ""))
        checked = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
        errors, warnings = (counted(self.total(severity), severity) for severity in ("error", "warning"))
        since = f" since {printable(self.base)} ({self.older} older)" if self.base else ""
        doubted = f" ({counted(self.suspicions, 'suspicion')}, see --strict)" * bool(self.suspicions)
        summary = f"Checked {checked}: {errors}, {warnings}{since}{doubted}"
        summary = "\n".join([*(line for line, _ in self.accounts), summary])
        if not (skipped := self.counts.without_schema):
            return summary
        validated = counted(self.counts.validated, "object")
        advice = "-v names the kinds; `krm schemas pull` fetches their schemas"
        return f"Validated {validated}, but not {skipped} without a schema ({advice})\n{summary}"

    def summary_data(self) -> Map:
        units = self.counts.by_noun()
        return {
            "kustomizations": self.counts.kustomizations,
            "kustomizationsNotBuilt": self.counts.unbuilt,
            "fluxKustomizations": units.get(_FLUX, (0, 0))[0],
            "fluxKustomizationsNotBuilt": units.get(_FLUX, (0, 0))[1],
            "units": {noun: {"total": all, "notRendered": unknown} for noun, (all, unknown) in units.items()},
            "objectsValidated": self.counts.validated,
            "objectsWithoutSchema": self.counts.without_schema,
            "olderFindings": self.older,
            "suspicions": self.suspicions,
            "errors": self.total("error"),
            "warnings": self.total("warning"),
        }

    def data(self) -> Map:
        """Return the keys of the JSON report beside the findings."""
        data: Map = {"summary": self.summary_data()}
        for _, account in self.accounts:
            data["files"] = [*data.get("files", ()), *account["files"]]
        return data

    def _hint(self, noun: str) -> str:
        reasons = {unit.unknown for unit in self.counts.units.values() if unit.noun == noun} - {""}
        if noun == _FLUX:
            return f"not built, see {'--local-sources' if reasons.isdisjoint(REASONS.values()) else '-v'}"
        flag = "--enable-helm" if any("--enable-helm" in reason for reason in reasons) else "-v"
        return f"not expanded, see {flag}"
