"""Tie the findings and dangers of a review to the finding that causes them.

A unit with an error prunes nothing, with a misspelt type or namespace an object seems to be gone, and a unit
that goes to another cluster parts its objects from their users.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from krm.base.codes import code_named
from krm.base.errors import Severity
from krm.model.cluster.keys import Key
from krm.model.items.findings import Finding
from krm.model.items.severity import adjust_severity
from krm.review.diff.reporting.report import Change, Report
from krm.review.verdict.gate import Gate

_TYPE_FIELDS = str(("kind",)), str(("apiVersion",))  # as `Finding.field` has them


def with_consequences_traced(
    report: Report, builds: Mapping[str, str], gate: Gate, is_edited: Callable[[Finding], bool]
) -> Report:
    """Return the report with the changes that follow from a finding marked, and such warnings as notes.

    `builds` has the name that findings give to each cluster.
    """
    findings = [each for each in report.findings if each.severity != "info"]
    if not findings:
        return report
    report = report._replace(changes=list(_with_causes(report.changes, findings, builds)))
    dangling = _Dangling(report, findings, gate)
    mistyped = {build for each in findings if each.field in _TYPE_FIELDS for build in each.builds}
    errors = (each for each in findings if each.severity == "error" and not code_named(each.code).dangling)
    refused = {build for each in errors for build in each.builds}

    def misses_a_faulty_object(finding: Finding) -> bool:
        code = code_named(finding.code)
        builds = mistyped if code.unmatched else refused if code.dangling else set()
        return bool(finding.builds) and builds.issuperset(finding.builds) and not is_edited(finding)

    return _with_notes(
        report, lambda each: dangling.is_explained(each, is_edited) or misses_a_faulty_object(each)
    )


def with_unreviewed_reported_once(report: Report, gate: Gate) -> Report:
    """Return the report with a note for a placeless warning about builds whose files fail as unreviewed."""
    if "unreviewed" not in gate.fail_on:
        return report
    in_doubt = {each.cluster for each in report.not_compared if each.is_in_doubt}

    def is_repeat(finding: Finding) -> bool:
        is_general = code_named(finding.code).out_of_sight and not finding.position
        return is_general and bool(finding.builds) and in_doubt.issuperset(finding.builds)

    return _with_notes(report, is_repeat)


def _with_notes(report: Report, is_note: Callable[[Finding], bool]) -> Report:
    findings = [adjust_severity(each, "expected") if is_note(each) else each for each in report.findings]
    return report._replace(findings=findings)


def _with_causes(
    changes: list[Change], findings: list[Finding], builds: Mapping[str, str]
) -> Iterator[Change]:
    def changes_with(is_fault: Callable[[Finding], bool]) -> list[Change]:
        faults = filter(is_fault, findings)
        faulty = {(build, one.key) for each in faults for build in each.builds for one in each.objects}
        applied = (each for each in changes if each.action not in ("deleted", "left"))
        return [each for each in applied if (builds[each.cluster], each.object.key) in faulty]

    # That an object is missing may be an error by the user's settings, and then follows from the deletion.
    refused = changes_with(lambda each: each.severity == "error" and not code_named(each.code).dangling)
    # What applies a plain folder may go on after an error, but a new object may have taken another's place.
    stopped = {(each.cluster, each.unit) for each in refused if each.unit or each.action == "added"}
    mistyped = set(map(_namesake, changes_with(lambda each: each.field in _TYPE_FIELDS)))
    causes: dict[object, Severity] = {(each.cluster, each.object): "error" for each in refused}
    for each in filter(_is_removal, changes):
        if (each.cluster, each.unit) in stopped:
            causes[each.cluster, each.object] = "error"
        elif _namesake(each) in mistyped:
            causes[each.cluster, each.object] = "warning"
    # An object changes its owner only once the parent of that owner has synced.
    clusters = {cluster for cluster, _ in stopped}
    moved = (each for each in changes if each.action == "moved" and each.cluster in clusters)
    causes |= {(each.cluster, each.object): "error" for each in moved}
    for each in changes:
        is_whole = _is_removal(each) or each.action == "moved"
        # Beside its invalid field, an object may change an immutable one.
        objects = (each.object, *each.goes_with) if is_whole or _edits_one_field(each) else ()
        found = (causes.get((each.cluster, one)) for one in objects)
        yield each._replace(caused_by=next(filter(None, found), None))


class _Dangling:
    """Tells which missing objects the report explains already."""

    def __init__(self, report: Report, findings: list[Finding], gate: Gate) -> None:
        changes, reported = report.changes, {each.cause for each in findings}
        strays = defaultdict(set)  # the namespaces that nothing creates, by the objects that arrive there
        for each in changes:
            if each.action == "added" and _as_cause(each.object.namespace) in reported:
                strays[_namesake(each), each.object.kind].add(each.object.namespace)
        removals = list(filter(_is_removal, changes))
        misplaced = [each for each in removals if (_namesake(each), each.object.kind) in strays]
        self._strays = {one for each in misplaced for one in strays[_namesake(each), each.object.kind]}
        self._deserted = {each.object.namespace for each in misplaced if each.is_selectable}
        self._changed = {each.object.key for each in changes}
        moved = {(each.cluster, each.object) for each in misplaced}
        self._displaced: set[str] = set()
        self._deleted: set[str] = set()
        for each in removals:
            is_moved = any((each.cluster, one) in moved for one in (each.object, *each.goes_with))
            # The danger of a Namespace says what happens to the objects in it.
            if each.caused_by or is_moved or (each.object.kind == "Namespace" and gate.fails_on(each)):
                self._displaced.update(each.provides)
            elif each.action == "deleted":
                self._deleted.update(each.provides)
        has_move = any(each.changes_cluster and gate.fails_on(each) for each in changes)
        is_unseen = not changes and report.is_incomplete and "unreviewed" in gate.fail_on
        self._is_out_of_sight = has_move or is_unseen

    def is_explained(self, finding: Finding, is_edited: Callable[[Finding], bool]) -> bool:
        if not code_named(finding.code).dangling or finding.cause in map(_as_cause, self._strays):
            return False
        if finding.cause in self._displaced:
            return True
        if code_named(finding.code).by_selector and (keys := {each.key for each in finding.objects}):
            namespaces = {each.namespace for each in keys}
            if namespaces <= self._strays or (
                self._changed.isdisjoint(keys) and namespaces <= self._deserted
            ):
                return True
        # What a unit leaves behind, or what only a chart changes, is out of sight and cannot be listed.
        return self._is_out_of_sight and finding.cause not in self._deleted and not is_edited(finding)


def _is_removal(change: Change) -> bool:
    return change.action in ("deleted", "left")


def _namesake(change: Change) -> tuple[str, str, str]:
    """Return what an object shares with the one that takes its place after a typo in type or namespace."""
    return change.cluster, change.unit, change.object.name


def _as_cause(namespace: str) -> str:
    return str(Key("Namespace", "", namespace))


def _edits_one_field(change: Change) -> bool:
    """Return whether a change only replaces one line, or removes one field with all that it holds."""
    if change.action != "changed" or len(change.edits) != 1:
        return False
    removed, added = change.edits[0].removed, change.edits[0].added
    indents = [len(line) - len(line.lstrip()) for line in removed]
    return len(removed) == len(added) == 1 or (not added and all(each > indents[0] for each in indents[1:]))
