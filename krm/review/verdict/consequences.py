"""Tie the findings and dangers of a review to the one that causes them.

With a misspelt type or namespace an object seems to be gone, with a misspelt value an immutable field seems
to change, and a unit that goes to another cluster parts its objects from their users.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from krm.base.codes import code_named
from krm.base.errors import Severity
from krm.model.cluster.keys import Key
from krm.model.items.findings import Finding
from krm.model.items.severity import adjust_severity
from krm.review.diff.reporting.report import Change, Identity, Report
from krm.review.verdict.gate import Gate

_Place = tuple[str, Identity]
_KIND, _API_VERSION = str(("kind",)), str(("apiVersion",))  # as `Finding.field` has them


def with_consequences_traced(report: Report, gate: Gate, is_edited: Callable[[Finding], bool]) -> Report:
    """Return the report with the dangers that follow from a finding marked, and such warnings as notes."""
    twins = list(_twins(report)) if report.findings else []
    mistyped = _mistyped(report, twins)
    invalid = {
        (each.resource, each.position.file)
        for each in report.findings
        if each.severity == "error" and each.field and each.position
    }

    def marked(change: Change) -> Change:
        place = f"{change.object.kind} {change.object.name}", change.position and change.position.file
        if place in invalid and _edits_one_field(change):
            return change._replace(caused_by="error")
        causes = (mistyped.get((change.cluster, each)) for each in (change.object, *change.goes_with))
        return change._replace(caused_by=next(filter(None, causes), None))

    if mistyped or invalid:
        report = report._replace(changes=list(map(marked, report.changes)))
    if not any(each.severity == "warning" and code_named(each.code).dangling for each in report.findings):
        return report
    dangling = _Dangling(report, twins, set(mistyped), gate)
    findings = [
        adjust_severity(each, "expected") if dangling.is_explained(each, is_edited) else each
        for each in report.findings
    ]
    return report._replace(findings=findings)


def with_unreviewed_reported_once(report: Report, gate: Gate) -> Report:
    """Return the report with a note for a placeless warning about builds whose files fail as unreviewed."""
    if "unreviewed" not in gate.fail_on:
        return report
    in_doubt = {each.cluster for each in report.not_compared if each.is_in_doubt}

    def is_repeat(finding: Finding) -> bool:
        is_general = code_named(finding.code).out_of_sight and not finding.position
        return is_general and bool(finding.builds) and in_doubt.issuperset(finding.builds)

    return report._replace(
        findings=[adjust_severity(each, "expected") if is_repeat(each) else each for each in report.findings]
    )


class _Dangling:
    """Tells which missing objects the report explains already."""

    def __init__(
        self, report: Report, twins: list[tuple[Change, Identity]], mistyped: set[_Place], gate: Gate
    ) -> None:
        reported = {each.cause for each in report.findings if each.severity != "info"}
        misplaced = [
            (gone, twin)
            for gone, twin in twins
            if gone.object._replace(namespace=twin.namespace) == twin != gone.object
            if _as_cause(twin.namespace) in reported
        ]
        self._wrong_namespaces = {_as_cause(twin.namespace) for _, twin in misplaced}
        self._strays = {twin.namespace for _, twin in misplaced}
        self._deserted = {gone.object.namespace for gone, _ in misplaced if gone.is_selectable}
        self._changed = {f"{each.object.kind} {each.object.name}" for each in report.changes}
        displaced = mistyped | {(gone.cluster, gone.object) for gone, _ in misplaced}
        self._displaced: set[str] = set()
        self._deleted: set[str] = set()
        for change in report.changes:
            if any((change.cluster, each) in displaced for each in (change.object, *change.goes_with)):
                self._displaced.update(change.provides)
            elif change.action == "deleted":
                self._deleted.update(change.provides)
        self._has_move = any(each.changes_cluster and gate.fails_on(each) for each in report.changes)

    def is_explained(self, finding: Finding, is_edited: Callable[[Finding], bool]) -> bool:
        if not code_named(finding.code).dangling or finding.cause in self._wrong_namespaces:
            return False
        if finding.cause in self._displaced:
            return True
        if code_named(finding.code).by_selector and finding.namespaces:
            is_bystander = finding.resource not in self._changed
            if finding.namespaces <= self._strays or (is_bystander and finding.namespaces <= self._deserted):
                return True
        # What a unit leaves behind may come from a chart out of sight, so its objects cannot be listed.
        return self._has_move and finding.cause not in self._deleted and not is_edited(finding)


def _as_cause(namespace: str) -> str:
    return str(Key("Namespace", "", namespace))


def _edits_one_field(change: Change) -> bool:
    """Return whether a change only replaces one line, or removes one field with all that it holds."""
    if change.action != "changed" or len(change.edits) != 1:
        return False
    removed, added = change.edits[0].removed, change.edits[0].added
    indents = [len(line) - len(line.lstrip()) for line in removed]
    return len(removed) == len(added) == 1 or (not added and all(each > indents[0] for each in indents[1:]))


def _twins(report: Report) -> Iterator[tuple[Change, Identity]]:
    """Yield each removal with the objects of the same name that its unit has gained."""
    added = defaultdict(list)
    for each in report.changes:
        if each.action == "added":
            added[each.cluster, each.unit, each.object.name].append(each.object)
    faulty = {each.position.file for each in report.findings if each.position and _kinds(each)}
    for each in (each for each in report.changes if each.action in ("deleted", "left")):
        names = {each.object.name}
        if each.position and each.position.file in faulty:  # a build does not rename a type that it lacks
            names.add(each.written_name)
        yield from ((each, twin) for name in names for twin in added.get((each.cluster, each.unit, name), ()))


def _mistyped(report: Report, twins: list[tuple[Change, Identity]]) -> dict[_Place, Severity]:
    """Return the objects that have given way to one of a faulty type, each with that finding's severity."""
    faults = {
        kinds: each.severity
        for each in report.findings
        if each.severity != "info" and (kinds := _kinds(each))
    }
    return {
        (each.cluster, each.object): severity
        for each, twin in twins
        # An unknown kind gets a namespace, although the one that was meant may have none.
        if each.object.namespace in ("", twin.namespace)
        if (severity := faults.get((twin.kind, each.object.kind, _keeps_api_version(each.object, twin))))
    }


def _keeps_api_version(gone: Identity, twin: Identity) -> bool:
    # An identity has no version. But if only the name differs, the build did not know the type.
    return twin.group == gone.group and (twin.kind != gone.kind or twin.name == gone.name)


def _kinds(finding: Finding) -> tuple[str, str, bool] | None:
    """For a fault in a type, return the kind as written, the one meant, and whether `apiVersion` is right."""
    kind = finding.resource.partition(" ")[0]
    if finding.field == _KIND and finding.suggestion:
        return kind, finding.suggestion.meant, True
    return (kind, kind, False) if finding.field == _API_VERSION and finding.severity == "error" else None
