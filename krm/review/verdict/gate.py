"""Decide from a report whether the change may go in."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from krm.gitops.core.config import FILE_NAME
from krm.model.items.findings import by_cause
from krm.review.diff.reporting.report import Change, Report, danger_groups
from krm.review.styles import counted

CAUSES = {
    "error": "error",
    "warning": "warning",
    "danger": "danger",
    "delete": "deletion",
    "unreviewed": "unreviewed file",
}
"""What `--fail-on` takes, each with the noun that counts it."""
_ALLOWED = "allowed"


class Gate(NamedTuple):
    fail_on: Collection[str]
    allow: Sequence[str] = ()
    """Patterns for `KIND/NAMESPACE/NAME` or `KIND/NAME`, or the name of `.krm.yaml`."""

    @property
    def allows_settings(self) -> bool:
        return any(fnmatchcase(FILE_NAME, pattern) for pattern in self.allow)

    def allows(self, change: Change) -> bool:
        return any(_matches(pattern, change) for pattern in self.allow)

    def rated(self, change: Change) -> Change:
        """Return a change without the dangers that follow from a finding, if that fails the gate already."""
        is_reported = change.caused_by and not {change.caused_by, "warning"}.isdisjoint(self.fail_on)
        return change.without_dangers("a finding causes it, or stops the sync") if is_reported else change

    def fails_on(self, change: Change) -> bool:
        """Return whether a change fails the gate as a danger."""
        counts = "danger" in self.fail_on and change.is_deployed and not self.allows(change)
        return counts and bool(self.rated(change).alerts)

    def failures(self, report: Report) -> dict[str, int]:
        """Return how often each cause that fails the gate occurs. It is empty if the gate passes."""
        severities = [each.severity for each in by_cause(report.findings)]
        changes = [self.rated(each) for each in report.changes if each.is_deployed and not self.allows(each)]
        settings = () if self.allows_settings else report.hidden_by_settings
        counts = {
            "error": severities.count("error"),
            "warning": severities.count("warning"),
            "danger": len(danger_groups(changes)) + len(settings),
            "delete": len({each.object for each in changes if each.action == "deleted"}),
            # A unit is also in doubt if a file that git lacks, such as that of a flag, has changed it.
            "unreviewed": len(report.files_that_are("unreviewed")) or int(report.is_incomplete),
        }
        fail_on = set(self.fail_on)
        if "warning" in fail_on:
            fail_on.add("error")
        if "delete" in fail_on and report.may_hide_a_deletion:
            fail_on.add("unreviewed")
        return {cause: count for cause, count in counts.items() if count and cause in fail_on}

    def marked(self, report: Report) -> Report:
        """Return the report with a note on each danger and deletion that is allowed."""

        def noted(change: Change) -> Change:
            if not self.allows(change) or not (change.alerts or change.action == "deleted"):
                return change
            alerts = tuple(f"{alert} ({_ALLOWED})" for alert in change.alerts)
            return change._replace(alerts=alerts, notes=(*change.notes, _ALLOWED))

        suffix = f" ({_ALLOWED})" * self.allows_settings
        return report._replace(
            changes=[noted(self.rated(each)) for each in report.changes],
            hidden_by_settings=[each + suffix for each in report.hidden_by_settings],
        )

    def verdict(self, report: Report) -> str:
        failures = ", ".join(counted(count, CAUSES[cause]) for cause, count in self.failures(report).items())
        older = f" ({counted(report.older, 'older finding')} not shown)" if report.older else ""
        return (f"Review failed: {failures}" if failures else "Review passed") + older


def pattern_for(change: Change) -> str:
    """Return what `--allow` takes for a change's object."""
    return "/".join(filter(None, change.object[:3]))


def _matches(pattern: str, change: Change) -> bool:
    kind, namespace, name, _ = change.object
    parts = pattern.split("/")
    wanted = {1: ("*",), 2: (kind.lower(), name), 3: (kind.lower(), namespace, name)}[len(parts)]
    return all(map(fnmatchcase, wanted, (parts[0].lower(), *parts[1:])))
