"""Trace what follows from a typo. With a misspelt type an object seems to be gone, and with a misspelt value
an immutable field seems to change.
"""

from collections import defaultdict

from krm.base.errors import Severity
from krm.model.cluster.keys import Key
from krm.model.items.findings import Finding
from krm.model.items.severity import adjust_severity
from krm.review.diff.reporting.report import Change, Identity, Report

_Place = tuple[str, Identity]
_KIND, _API_VERSION = str(("kind",)), str(("apiVersion",))  # as `Finding.field` has them


def with_typos_traced(report: Report) -> Report:
    """Return the report with such changes marked, and with the references to mistyped objects as notes."""
    mistyped = _mistyped(report)
    invalid = {
        (each.resource, each.position.file)
        for each in report.findings
        if each.severity == "error" and each.field and each.position
    }
    if not (mistyped or invalid):
        return report
    keys = [Key(*each[:3]) for _, each in mistyped]
    # The cause of a missing reference is its target, for some codes without the namespace.
    targets = {str(each) for key in keys for each in (key, key._replace(namespace=""))}

    def marked(change: Change) -> Change:
        place = f"{change.object.kind} {change.object.name}", change.position and change.position.file
        if place in invalid and _replaces_one_line(change):
            return change._replace(caused_by="error")
        causes = (mistyped.get((change.cluster, each)) for each in (change.object, *change.goes_with))
        return change._replace(caused_by=next(filter(None, causes), None))

    return report._replace(
        changes=list(map(marked, report.changes)),
        findings=[
            adjust_severity(each, "expected") if each.cause in targets else each for each in report.findings
        ],
    )


def _replaces_one_line(change: Change) -> bool:
    return change.action == "changed" and [(len(each.removed), len(each.added)) for each in change.edits] == [
        (1, 1)
    ]


def _mistyped(report: Report) -> dict[_Place, Severity]:
    """Return the objects that have given way to one of a faulty type, each with that finding's severity."""
    faults = {
        kinds: each.severity
        for each in report.findings
        if each.severity != "info" and (kinds := _kinds(each))
    }
    added = defaultdict(list)
    for each in report.changes if faults else ():
        if each.action == "added":
            added[each.cluster, each.unit, each.object.name].append(each.object)
    return {
        (each.cluster, each.object): severity
        for each in report.changes
        if each.action in ("deleted", "left")
        for twin in added.get((each.cluster, each.unit, each.object.name), ())
        # An unknown kind gets a namespace, although the one that was meant may have none.
        if each.object.namespace in ("", twin.namespace)
        if (severity := faults.get((twin.kind, each.object.kind, twin.group == each.object.group)))
    }


def _kinds(finding: Finding) -> tuple[str, str, bool] | None:
    """For a fault in a type, return the kind as written, the one meant, and whether the group is right."""
    kind = finding.resource.partition(" ")[0]
    if finding.field == _KIND and finding.suggestion:
        return kind, finding.suggestion.meant, True
    return (kind, kind, False) if finding.field == _API_VERSION and finding.severity == "error" else None
