"""The report of `krm check` as text, JSON, SARIF or GitHub's workflow commands."""

import json
import os
from typing import Any

from krm.base.codes import all_codes
from krm.gitops.discovery.roots import ancestors
from krm.kyaml.nodes import Map
from krm.model.items.results import printable
from krm.orchestrator.load.paths import is_inside
from krm.review.check.findings import Finding
from krm.review.check.report import Report
from krm.review.styles import Paint, counted, plain

_COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
_MOST_BUILDS_NAMED = 3


_FLUX = "Flux Kustomization"


def as_text(report: Report, paint: Paint = plain) -> str:
    lines = []
    for finding in report.shown:
        where = paint(printable(f"{finding.position}: "), "bold") if finding.position else ""
        label = paint(f"{finding.severity}[{finding.code}]", _COLOURS[finding.severity])
        lines.append(f"{where}{label}: {printable(finding.message)}")
        lines += (f"  {paint(printable(line), 'dim')}" for line in _details(finding))
    return "\n".join([*lines, paint(_summary(report), "bold"), ""])


def as_json(report: Report) -> str:
    units = report.counts.by_noun()
    summary = {
        "kustomizations": report.counts.kustomizations,
        "fluxKustomizations": units.get(_FLUX, (0, 0))[0],
        "fluxKustomizationsNotBuilt": units.get(_FLUX, (0, 0))[1],
        "units": {noun: {"total": total, "notRendered": unknown} for noun, (total, unknown) in units.items()},
        "objectsValidated": report.counts.validated,
        "objectsWithoutSchema": report.counts.without_schema,
        "olderFindings": report.older,
        "errors": report.total("error"),
        "warnings": report.total("warning"),
    }
    findings = [
        {"severity": finding.severity, "code": finding.code, "message": finding.message}
        | (finding.position._asdict() if finding.position else {})
        | {"help": finding.help, "builds": finding.builds}
        for finding in report.shown
    ]
    return _json({"findings": findings, "summary": summary})


def as_sarif(report: Report) -> str:
    from importlib.metadata import version

    rules = [_sarif_rule(code) for code in sorted({finding.code for finding in report.findings})]
    run = {
        "tool": {"driver": {"name": "krm", "version": version("krm"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding) for finding in report.shown],
    }
    return _json(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )


def as_github(report: Report) -> str:
    lines = []
    for finding in report.shown:
        properties: dict[str, Any] = {"title": finding.code}
        if position := finding.position:
            properties = {
                "file": _from_root(position.file),
                "line": position.line,
                "col": position.column,
            } | properties
        listed = ",".join(
            f"{key}={_github_property(printable(str(value)))}" for key, value in properties.items()
        )
        command = "notice" if finding.severity == "info" else finding.severity
        lines.append(f"::{command} {listed}::{_github_data(_full_message(finding))}")
    return "\n".join([*lines, _summary(report), ""])


def _summary(report: Report) -> str:
    parts = [counted(report.counts.kustomizations, "kustomization")]
    for noun, (total, unknown) in report.counts.by_noun().items():
        parts.append(counted(total, noun) + (f" ({unknown} {_hint(noun, report)})" if unknown else ""))
    checked = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    errors, warnings = (counted(report.total(severity), severity) for severity in ("error", "warning"))
    since = f" since {printable(report.base)} ({report.older} older)" if report.base else ""
    summary = f"Checked {checked}: {errors}, {warnings}{since}"
    if not (unjudged := report.counts.without_schema):
        return summary
    validated = counted(report.counts.validated, "object")
    return f"Validated {validated}, but not {unjudged} without a schema (-v names the kinds)\n{summary}"


def _hint(noun: str, report: Report) -> str:
    if noun == _FLUX:
        return "not built, see --local-sources"
    reasons = [unit.unknown for unit in report.counts.units.values() if unit.noun == noun]
    flag = "--enable-helm" if any("--enable-helm" in reason for reason in reasons) else "-v"
    return f"not expanded, see {flag}"


def _details(finding: Finding) -> list[str]:
    lines = f"help: {finding.help}".split("\n") if finding.help else []
    own_folder = finding.position and (os.path.dirname(finding.position.file) or ".")
    if any(build != own_folder for build in finding.builds):
        more = len(finding.builds) - _MOST_BUILDS_NAMED
        named = ", ".join(finding.builds[:_MOST_BUILDS_NAMED])
        lines.append(f"in: {named}" + (f" and {more} more" if more > 0 else ""))
    return lines


def _full_message(finding: Finding) -> str:
    return "\n".join(map(printable, [finding.message, *_details(finding)]))


def _json(data: Map) -> str:
    # CI runners obey "##[" anywhere in a line, and it can only stand within a string.
    return json.dumps(data, indent=2).replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"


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
    code = all_codes().get(name)
    description = code.description if code else f"A function reported {name}."
    more = f"See {code.docs_section} in krm's manual." if code else "See that function's own documentation."
    plain_text = description.replace("`", "")
    rule: Map = {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": {"text": plain_text.partition(". ")[0].removesuffix(".") + "."},
        "fullDescription": {"text": plain_text},
        "help": {"text": f"{plain_text} {more}", "markdown": f"{description}\n\n{more}"},
    }
    return rule | ({"defaultConfiguration": {"level": _sarif_level(code.severity)}} if code else {})


def _sarif_level(severity: str) -> str:
    return "note" if severity == "info" else severity


def _sarif_result(finding: Finding) -> Map:
    from urllib.parse import quote

    # GitHub refuses a whole file in which one result has no location.
    position = finding.position
    file = _from_root(position.file if position else next(iter(finding.builds), "."))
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
