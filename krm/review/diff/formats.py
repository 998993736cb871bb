"""A list of changes as text for a terminal, or as Markdown for a pull request."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from krm.items.results import printable
from krm.kyaml.write.writer import format_canonical
from krm.resources.resource import Resource
from krm.review.diff.changes import Change
from krm.review.secrets import Secrets, hidden_fields
from krm.review.styles import Paint

_CONTEXT_LINES = 3
_SIGNS = {"deleted": "-", "changed": "~", "added": "+"}
_COLOURS = {"-": "red", "+": "green", "~": "yellow", "@": "cyan"}
_KEY = re.compile(r"([ -]*)([^\s:]+):(?: [|>].*)?$")


def as_text(changes: Sequence[Change], secrets: Secrets, paint: Paint) -> str:
    lines = []
    for change in changes:
        sign = _SIGNS[change.action]
        lines.append(
            paint(paint(f"{sign} {change.action} {_title(change, secrets)}", _COLOURS[sign]), "bold")
        )
        lines += (paint(f"! {alert}", "alert") for alert in change.alerts)
        lines += (f"    {paint(line, _COLOURS.get(line[0], ''))}" for line in _body(change, secrets))
        lines.append("")
    return "\n".join([*lines, _summary(changes), ""]) if changes else ""


def as_markdown(changes: Sequence[Change], secrets: Secrets) -> str:
    lines = [f"**{_summary(changes)}**"]
    for action in _SIGNS:
        if section := [change for change in changes if change.action == action]:
            lines += ("", f"### {action.capitalize()}")
        for change in section:
            body = "\n".join(_body(change, secrets))
            fence = _backticks_around(body, 3)
            title = _title(change, secrets)
            ticks = _backticks_around(title, 1)
            alerts = "".join(f" :warning: **{alert}**" for alert in change.alerts)
            opening = "<details open>" if action == "changed" else "<details>"
            lines += ("", f"{ticks} {title} {ticks}{alerts}", "", f"{opening}<summary>Diff</summary>", "")
            lines += (f"{fence}diff", body, fence, "", "</details>")
    return "\n".join([*lines, ""])


def _backticks_around(text: str, fewest: int) -> str:
    """More backticks than any run in the text, so that nothing in it can end the code."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def _summary(changes: Sequence[Change]) -> str:
    counts = Counter(str(change.action) for change in changes)
    return ", ".join(f"{counts[action]} {action}" for action in _SIGNS) if changes else "No changes"


def _title(change: Change, secrets: Secrets) -> str:
    is_rehashed = change.old and change.old.name != change.resource.name
    return printable(secrets.masked_name(str(change.resource))) + (" (new name hash)" if is_rehashed else "")


def _body(change: Change, secrets: Secrets) -> Iterator[str]:
    if change.old is None:
        yield from (_SIGNS[change.action] + line for line in _lines(change.resource, secrets))
        return
    old, new = _lines(change.old, secrets), _lines(change.resource, secrets)
    for hunk in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT_LINES):
        tag, old_start, _, new_start, _ = next(each for each in hunk if each[0] != "equal")
        yield f"@@ {_path_to(new, new_start) if tag == 'insert' else _path_to(old, old_start)}".rstrip()
        for tag, old_start, old_end, new_start, new_end in hunk:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _lines(resource: Resource, secrets: Secrets) -> list[str]:
    text = format_canonical([secrets.masked(resource.body, hidden_fields(resource))])
    return [printable(line) for line in text.removesuffix("\n").split("\n")]


def _path_to(lines: list[str], index: int) -> str:
    """The keys that a line stands under, since a line number in rendered output would tell nothing."""
    keys = []
    depth = len(lines[index]) - len(lines[index].lstrip(" -"))
    for line in reversed(lines[:index]):
        if (match := _KEY.match(line)) and len(match[1]) < depth:
            depth = len(match[1])
            keys.append(match[2])
    return ".".join(reversed(keys))
