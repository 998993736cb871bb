"""Write a report as text for a terminal, as Markdown for a pull request, or as JSON for a program."""

from collections.abc import Iterator, Sequence
from typing import Any

from krm.review.diff.reporting.grouping import Group, group_changes
from krm.review.diff.reporting.report import ACTIONS, STATES, Change, Report, count_actions
from krm.review.diff.reporting.wording import SIGNS, Wording, file_totals, totals, verb
from krm.review.formats import serialise
from krm.review.styles import Paint, backticks_around, code_span, counted

# GitHub refuses a comment of more than 65,536 characters. Counting bytes is safe however it counts.
MARKDOWN_BYTES = 65_000
_BYTES_FOR_A_LIST = 6_000
_BYTES_FOR_A_DIFF = 16_000
_BYTES_FOR_THE_END = 300
_COLOURS = {"-": "red", "+": "green", "~": "yellow", "@": "cyan", "=": "cyan", ">": "cyan"}
_MARKS = {
    "Dangers": ("!", "alert"),
    "Not compared": ("?", "yellow"),
    "Images": ("*", ""),
    "Unreviewed": ("?", "yellow"),
    "Not deployed": ("*", ""),
}


def as_text(report: Report, paint: Paint, *, is_summary: bool = False, is_whole: bool = False) -> str:
    """Return the report, or nothing at all if there is no change and nothing is in doubt."""
    if not (
        report.changes
        or _is_in_doubt(report)
        or report.hidden_by_settings
        or report.files_that_are("not deployed")
    ):
        return ""
    wording = Wording(report, str, is_whole)
    width = max(map(len, wording.by_cluster), default=0) + 1
    lines = [f"{f'{name}:':{width}} {totals(changes)}" for name, changes in wording.by_cluster.items()]
    lines += filter(None, [wording.unchanged_clusters()])
    for heading, entries in wording.sections().items():
        mark, colour = _MARKS[heading]
        lines += (
            "",
            paint(heading, "bold"),
        )
        lines += (paint(f"  {mark} {entry}".replace("\n", "\n    "), colour) for entry in entries)
    if report.files:
        lines += ("", file_totals(report))
    if report.changes and not is_summary:
        lines += (*_text_details(report, wording, paint), "", totals(report.changes))
    return "\n".join([*lines, ""]).lstrip("\n")


def _is_in_doubt(report: Report) -> bool:
    return report.is_incomplete or any(each.has_new_inputs for each in report.not_compared)


def _text_details(report: Report, wording: Wording, paint: Paint) -> Iterator[str]:
    owner, had_lines = "", True
    for group in group_changes(report.changes):
        is_new_owner = owner != (owner := wording.owner(group))
        lines = [f"  * {member}" for member in wording.members(group)]
        lines += (f"    {paint(line, _COLOURS.get(line[0], ''))}" for line in wording.diff_lines(group))
        if is_new_owner or had_lines or lines:
            yield ""
        if is_new_owner:
            yield paint(f"# {owner}", "bold")
        sign = SIGNS[group.action]
        yield paint(paint(f"{sign} {wording.title(group)}", _COLOURS[sign]), "bold")
        yield from (paint(f"! {alert}", "alert") for alert in wording.alerts(group))
        yield from lines
        had_lines = bool(lines)


def as_markdown(
    report: Report, *, is_summary: bool = False, is_whole: bool = False, opening: str = ""
) -> str:
    """Return at most MARKDOWN_BYTES, with a word on whatever had to be cut."""
    wording = Wording(report, code_span, is_whole)
    verdict = "No changes in what could be compared" if _is_in_doubt(report) else "No changes"
    text = f"{opening}**{totals(report.changes) if report.changes else verdict}**\n"
    if len(report.clusters) > 1 and report.changes:
        text += _markdown_table(wording)
    if unchanged := wording.unchanged_clusters():
        text += f"\n{unchanged}.\n"
    if report.files:
        text += f"\n{file_totals(report)}.\n"
    lists = {
        heading: [
            line
            for entry in entries
            for line in f"- {':warning: ' * (heading == 'Dangers')}{entry}".replace("\n", "\n  - ").split(
                "\n"
            )
        ]
        for heading, entries in wording.sections().items()
    }
    lists["New findings"] = serialise(report.findings, "markdown").splitlines()
    for heading, lines in lists.items():
        if lines:
            text += f"\n### {heading}\n\n{_fitted(lines, _BYTES_FOR_A_LIST)}"
    if not is_summary:
        text += _markdown_details(report, wording, MARKDOWN_BYTES - _BYTES_FOR_THE_END - _size(text))
    return text


def _markdown_table(wording: Wording) -> str:
    counts = {name: count_actions(changes) for name, changes in wording.by_cluster.items()}
    actions = [action for action in ACTIONS if any(each[action] for each in counts.values())]
    rows = [["Where", *(verb(action).capitalize() for action in actions)], ["---", *["--:"] * len(actions)]]
    for name, each in counts.items():
        rows.append([code_span(name).replace("|", "\\|"), *(str(each[action]) for action in actions)])
    return "\n" + _fitted([f"| {' | '.join(row)} |" for row in rows], _BYTES_FOR_A_LIST)


def _markdown_details(report: Report, wording: Wording, room: int) -> str:
    """Return every group's title first, as far as there is room, and then the diffs that still fit."""
    groups = group_changes(report.changes)
    titles, owner = [], ""
    for group in groups:
        heading = f"\n### {owner}\n" if owner != (owner := wording.owner(group)) else ""
        alerts = "".join(f" :warning: {alert}" for alert in wording.alerts(group))
        title = f"{heading}\n{wording.title(group)}{alerts}\n"
        if _size(title) > room:
            break
        titles.append(title)
        room -= _size(title)
    parts: list[str] = []
    without_diff = 0
    for title, group in zip(titles, groups, strict=False):
        body = _markdown_body(group, wording)
        if _size(body) > room:
            body, without_diff = "", without_diff + 1
        parts += title, body
        room -= _size(body)
    cuts = [f"the lines of {counted(without_diff, 'change')} above"] if without_diff else []
    if unnamed := groups[len(titles) :]:
        kinds = ", ".join(dict.fromkeys(verb(group.action) for group in unnamed))
        cuts.append(f"{counted(len(unnamed), 'more change')} ({kinds})")
    if cuts:
        parts.append(f"\n**Cut to fit: {' and '.join(cuts)}.** `--format text` has them all.\n")
    return "".join(parts)


def _markdown_body(group: Group, wording: Wording) -> str:
    text = ""
    if members := wording.members(group):
        text = "\n" + _fitted([f"- {member}" for member in members], _BYTES_FOR_A_LIST)
    if lines := wording.diff_lines(group):
        diff = _fitted(lines, _BYTES_FOR_A_DIFF)
        fence = backticks_around(diff, 3)
        opening = "<details open>" if group.action == "changed" else "<details>"
        text += f"\n{opening}<summary>Diff</summary>\n\n{fence}diff\n{diff}{fence}\n\n</details>\n"
    return text


def _fitted(lines: Sequence[str], room: int) -> str:
    """Return the first lines, as far as there is room, and how many are cut."""
    for count, line in enumerate(lines):
        room -= _size(line) + 1
        if room < 0:
            return "\n".join(
                [*lines[:count], "", f"Cut to fit: {counted(len(lines) - count, 'more line')}.\n"]
            )
    return "\n".join([*lines, ""])


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def as_json(report: Report, *, is_summary: bool = False) -> str:
    return serialise(report.findings, "json", data=as_data(report, is_summary=is_summary))


def account_as_data(report: Report) -> dict[str, Any]:
    return {
        "files": [
            {"path": each.path, "state": each.state, "reason": each.reason, "remedy": each.remedy}
            for each in report.files
        ],
        "fileCounts": {state: len(report.files_that_are(state)) for state in STATES},
        "hiddenBySettings": report.hidden_by_settings,
    }


def as_data(report: Report, *, is_summary: bool = False) -> dict[str, Any]:
    """Return every change by itself, with nothing grouped or cut."""
    by_cluster: dict[str, list[Change]] = {name: [] for name in report.clusters}
    for change in report.changes:
        by_cluster[change.cluster].append(change)
    return {
        "summary": count_actions(report.changes),
        "clusters": [
            {"name": name, "isCluster": report.clusters[name], **count_actions(changes)}
            for name, changes in by_cluster.items()
        ],
        "changes": [_change_as_json(change, is_summary) for change in report.changes],
        "notCompared": [
            {"cluster": each.cluster, "unit": each.unit, "reason": each.reason, "remedy": each.remedy}
            | {"inputsChanged": each.has_new_inputs, "failed": each.has_failed}
            for each in report.not_compared
        ],
        **account_as_data(report),
    }


def _change_as_json(change: Change, is_summary: bool) -> dict[str, Any]:
    data: dict[str, Any] = {"cluster": change.cluster, "unit": change.unit, "action": change.action}
    data |= change.object._asdict()
    data |= {"dangers": change.alerts, "notes": change.notes}
    data |= {"dangerGroup": change.topic} if change.alerts else {}
    data["images"] = [image._asdict() for image in change.images]
    if not is_summary:
        data["edits"] = [
            {"field": edit.field, "removed": edit.removed, "added": edit.added} for edit in change.edits
        ]
    return data
