"""The one serialiser of findings: text, Markdown, JSON, GitHub's commands, GitLab's Code Quality and SARIF.

print(serialise(findings, "github", summary="2 errors"), end="")
"""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import krm
from krm.base.codes import code_named
from krm.kyaml.nodes import Map
from krm.model.items.findings import Finding, abridged, by_cause
from krm.model.items.results import printable
from krm.model.masking.masks import mask_text
from krm.orchestrator.load.paths import ancestors, is_inside
from krm.review.styles import Paint, code_span, plain

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_GITLAB_SEVERITIES = {"error": "major", "warning": "minor", "info": "info"}


def serialise(
    findings: Iterable[Finding],
    format_name: str,
    *,
    summary: str = "",
    data: Map | None = None,
    paint: Paint = plain,
) -> str:
    """Return a report with one entry for each cause.

    `summary` ends the formats that people read, and `data` holds further keys for JSON.
    """
    # Where a finding is shown on its line, each place of a habit gets one.
    shown = by_cause(map(masked_again, findings), is_brief=format_name not in ("github", "gitlab", "sarif"))
    if format_name == "json":
        return json_text({"findings": list(map(_as_data, shown))} | (data or {}))
    if format_name == "gitlab":
        return json_text(list(_code_quality(shown)))
    if format_name == "sarif":
        return json_text(_sarif(shown))
    if format_name == "github":
        lines = [*map(_github_command, shown), summary]
    elif format_name == "markdown":
        lines = [*map(_markdown_item, shown), summary and f"\n{summary}"]
    else:
        lines = [*(_text(each, paint) for each in shown), summary and paint(summary, "bold")]
    return "".join(f"{line}\n" for line in lines if line)


def json_text(data: object) -> str:
    # CI runners obey "##[" anywhere in a line, and it can only stand within a string.
    return json.dumps(data, indent=2).replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"


def masked_again(finding: Finding) -> Finding:
    """Return the finding with all Secrets masked. Its build knew only those that it had met."""
    message, help = mask_text(finding.message), mask_text(finding.help)
    suggestion = finding.suggestion if (message, help) == (finding.message, finding.help) else None
    builds = tuple(map(mask_text, finding.builds))
    return finding._replace(message=message, help=help, suggestion=suggestion, builds=builds)


def _details(finding: Finding) -> list[str]:
    own_folder = finding.position and (os.path.dirname(finding.position.file) or ".")
    is_elsewhere = any(build != own_folder for build in finding.builds)
    return finding.details + ([f"in: {abridged(list(finding.builds))}"] if is_elsewhere else [])


def _full_message(finding: Finding) -> str:
    return "\n".join(map(printable, [finding.message, *_details(finding)]))


def _text(finding: Finding, paint: Paint) -> str:
    where = paint(printable(f"{finding.position}: "), "bold") if finding.position else ""
    label = paint(f"{finding.severity}[{finding.code}]", _COLOURS[finding.severity])
    details = (paint(printable(line), "dim") for line in _details(finding))
    return "\n  ".join([f"{where}{label}: {printable(finding.message)}", *details])


def _markdown_item(finding: Finding) -> str:
    position = finding.position
    where = f" at {code_span(printable(f'{_from_root(position.file)}:{position.line}'))}" if position else ""
    lines = (code_span(printable(line)) for line in (finding.message, *_details(finding)))
    return "<br>".join([f"- **{finding.severity}** {code_span(printable(finding.code))}{where}", *lines])


def _as_data(finding: Finding) -> Map:
    data: Map = {"severity": finding.severity, "code": finding.code, "message": finding.message}
    data |= finding.position._asdict() if finding.position else {}
    data |= {"help": finding.help, "builds": finding.builds}
    if suggestion := finding.suggestion:
        data["suggestion"] = {"wrong": suggestion.wrong, "meant": suggestion.meant}
    if others := {each.position for each in finding.also} - {finding.position}:
        data["also"] = [each._asdict() for each in sorted(filter(None, others))]
    if finding.alike:
        data["alike"] = list(map(_as_data, finding.alike))
    return data


def _github_command(finding: Finding) -> str:
    properties: dict[str, Any] = {"title": finding.code}
    if position := finding.position:
        place = {"file": _from_root(position.file), "line": position.line, "col": position.column}
        properties = place | properties
    listed = ",".join(f"{key}={_github_property(printable(str(value)))}" for key, value in properties.items())
    command = "notice" if finding.severity == "info" else finding.severity
    return f"::{command} {listed}::{_github_data(_full_message(finding))}"


def _code_quality(findings: Sequence[Finding]) -> Iterator[Map]:
    """GitLab compares fingerprints between branches, so they hold no line, and no two are equal."""
    from hashlib import sha256

    seen: Counter[tuple[str, ...]] = Counter()
    for finding in findings:
        file = _file_of(finding)
        seen[key := (finding.code, file, finding.resource, finding.field, mask_text(finding.gist))] += 1
        yield {
            "description": _full_message(finding),
            "check_name": finding.code,
            "fingerprint": sha256(ascii((key, seen[key])).encode()).hexdigest(),
            "severity": _GITLAB_SEVERITIES[finding.severity],
            "location": {"path": file, "lines": {"begin": finding.position.line if finding.position else 1}},
        }


def _sarif(findings: Sequence[Finding]) -> Map:
    rules = [_sarif_rule(code) for code in sorted({finding.code for finding in findings})]
    run = {
        "tool": {"driver": {"name": "krm", "version": krm.__version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, findings)),
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _file_of(finding: Finding) -> str:
    """GitHub and GitLab refuse a whole report in which one entry has no file."""
    return _from_root(finding.position.file if finding.position else next(iter(finding.builds), "."))


def _from_root(file: str) -> str:
    """Return a path as code hosts know it: from the root of the git repository, if it lies in one."""
    if "://" in file:
        return file
    path = os.path.abspath(file)
    # The working directory's repository comes first, since the file may lie in a submodule.
    for folder in (*ancestors(os.getcwd()), *ancestors(path)):
        if is_inside(path, folder) and os.path.exists(f"{folder}/.git"):
            return os.path.relpath(path, folder)
    return file


def _sarif_rule(name: str) -> Map:
    code = code_named(name)
    description = code.description or f"A function reported {name}."
    more = f"See {code.docs_section} in krm's manual." if code.page else "See that function's documentation."
    plain_text = description.replace("`", "")
    rule: Map = {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": plain_text.partition(". ")[0].removesuffix(".") + "."},
        "fullDescription": {"text": plain_text},
        "help": {"text": f"{plain_text} {more}", "markdown": f"{description}\n\n{more}"},
    }
    return rule | ({"defaultConfiguration": {"level": _sarif_level(code.severity)}} if code.page else {})


def _sarif_level(severity: str) -> str:
    return "note" if severity == "info" else severity


def _sarif_result(finding: Finding) -> Map:
    from urllib.parse import quote

    position, file = finding.position, _file_of(finding)
    uri = ("file://" if os.path.isabs(file) else "") + quote(file, errors="replace")
    location: Map = {"artifactLocation": {"uri": uri}}
    if position:
        location["region"] = {"startLine": position.line, "startColumn": position.column}
    return {
        "ruleId": finding.code,
        "level": _sarif_level(finding.severity),
        "message": {"text": _full_message(finding)},
        "locations": [{"physicalLocation": location}],
    }


def _github_data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _github_property(text: str) -> str:
    return _github_data(text).replace(":", "%3A").replace(",", "%2C")
