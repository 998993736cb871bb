"""Write a review. People get the sections of `krm diff`; a code host gets each entry as a finding."""

from collections.abc import Iterator

from krm.base.errors import Severity
from krm.base.source import Position
from krm.gitops.core.config import FILE_NAME
from krm.model.items.findings import Finding, by_cause
from krm.orchestrator.load.paths import display
from krm.review.diff.reporting import formats as diff_formats
from krm.review.diff.reporting.report import Change, Report, danger_groups
from krm.review.diff.reporting.wording import file_totals, totals, verb
from krm.review.formats import serialise
from krm.review.styles import Paint, plain
from krm.review.verdict.gate import Gate, pattern_for


def format_review(
    report: Report,
    gate: Gate,
    root: str,
    format_name: str,
    *,
    is_summary: bool = False,
    is_whole: bool = False,
    paint: Paint = plain,
) -> str:
    """Return the report in the given format.

    `root` is the folder from which the report names the changed files.
    """
    verdict, shown = gate.verdict(report), gate.marked(report)
    if format_name == "text":
        changes = diff_formats.as_text(shown, paint, is_summary=is_summary, is_whole=is_whole)
        parts = serialise(report.findings, "text", paint=paint), changes or f"{file_totals(report)}\n"
        return "\n".join([*filter(None, parts), f"{paint(verdict, 'bold')}\n"])
    if format_name == "markdown":
        opening = f"## {':x:' if gate.failures(report) else ':white_check_mark:'} {verdict}\n\n"
        return diff_formats.as_markdown(shown, is_summary=is_summary, is_whole=is_whole, opening=opening)
    if format_name == "json":
        failures = gate.failures(report)
        data = {"passed": not failures, "failures": failures, "olderFindings": report.older}
        return serialise(
            report.findings, "json", data=data | diff_formats.as_data(shown, is_summary=is_summary)
        )
    findings = [*report.findings, *_about_changes(report, gate), *about_files(report, gate, root)]
    return serialise(
        findings, format_name, summary=f"{totals(report.changes)}\n{file_totals(report)}\n{verdict}"
    )


def about_files(report: Report, gate: Gate, root: str) -> Iterator[Finding]:
    """Yield the account's entries, and what the settings hide, as findings."""

    def about(path: str, severity: Severity, code: str, message: str, help: str = "") -> Finding:
        return Finding(severity, code, message, help, Position(display(f"{root}/{path}"), 1, 1), gist=message)

    for each in report.files_that_are("unreviewed"):
        message = f"the change to this file is unreviewed: {each.reason}"
        yield about(each.path, _severity(gate, "unreviewed"), "change-unreviewed", message, each.remedy)
    for each in report.files_that_are("not deployed"):
        yield about(
            each.path,
            "info",
            "change-not-deployed",
            f"the change to this file is not deployed: {each.reason}",
        )
    for text in () if gate.allows_settings else report.hidden_by_settings:
        help = f"if that is intended, review it with --allow {FILE_NAME}"
        yield about(FILE_NAME, _severity(gate, "danger"), "change-hides", text, help)


def _about_changes(report: Report, gate: Gate) -> Iterator[Finding]:
    changes = [gate.rated(each) for each in report.changes if each.is_deployed and not gate.allows(each)]
    for group in danger_groups(changes):
        first, *others = by_cause((_about_change(each, gate) for each in group), is_brief=False)
        yield first._replace(alike=tuple(others))
    if "delete" in gate.fail_on:
        yield from (
            _about_change(each, gate) for each in changes if each.action == "deleted" and not each.alerts
        )


def _about_change(change: Change, gate: Gate) -> Finding:
    is_refused = change.action == "deleted" and "delete" in gate.fail_on
    message = f"{change.object} is {verb(change.action)}" + "".join(f": {each}" for each in change.alerts)
    return Finding(
        "error" if is_refused else _severity(gate, "danger"),
        "change-dangerous" if change.alerts else "change-deletes",
        message,
        f"if that is intended, review it with --allow {pattern_for(change)}",
        change.position,
        gist=message,
        builds=(change.cluster,),
    )


def _severity(gate: Gate, cause: str) -> Severity:
    return "error" if cause in gate.fail_on else "warning"
