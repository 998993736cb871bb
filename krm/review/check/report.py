"""What `krm check` has found, and how much it has seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from krm.model.masking.masks import mask_text
from krm.review.check.findings import Finding


class UnitCount(NamedTuple):
    noun: str
    unknown: str
    """Why it was not rendered, or nothing."""


@dataclass
class Counts:
    kustomizations: int = 0
    validated: int = 0
    without_schema: int = 0
    units: dict[object, UnitCount] = field(default_factory=dict)
    """By the place of the declaration, so that one which several clusters share counts once."""

    def add(self, other: "Counts") -> None:
        self.kustomizations += other.kustomizations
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
    """How many errors and warnings that leaves out."""

    def total(self, severity: str) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def shown(self) -> list[Finding]:
        """The findings, masked once more: a worker knew only the Secrets of its own builds."""
        return [
            each._replace(
                message=mask_text(each.message),
                help=mask_text(each.help),
                builds=tuple(map(mask_text, each.builds)),
            )
            for each in self.findings
        ]
