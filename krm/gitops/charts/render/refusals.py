"""Trace what helm says of values that a schema refuses to the lines of those values."""

import re
from collections.abc import Iterator
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Path, format_path, split_pointer
from krm.base.suggestion import did_you_mean
from krm.gitops.charts.release import Release
from krm.gitops.charts.values import may_be_unknown
from krm.kyaml.nodes import dig

_HEADLINE = "values don't meet the specifications of the schema"
_FINDING = re.compile(r"( *)- at '(.*?)': (.*)")
_OLDER_FINDING = re.compile(r"()- (\S+): (.*)")  # before Helm 3.18.5
_UNKNOWN_KEYS = re.compile(
    r"additional properties '(.*)' not allowed|Additional property (.*) is not allowed"
)
_ONLY_HEADS_OTHERS = re.compile(r"validation failed|'allOf' failed|Must validate all the schemas.*")


def refused_values(said: str, release: Release) -> list[InputError] | None:
    """Return an error for each known value that a schema refuses, or None if helm failed otherwise."""
    if _HEADLINE not in said or not any(_findings(said, release)):
        return None
    errors = {}
    for path, reason in _findings(said, release):
        unknown = _UNKNOWN_KEYS.fullmatch(reason)
        if not unknown:
            is_missing = reason.startswith("missing propert") or reason.endswith("is required")
            if release.has_unknown_values and (is_missing or may_be_unknown(dig(release.values.data, *path))):
                continue
            message = (
                f"the chart's schema refuses {format_path(path) or 'the values'}: {_without_value(reason)}"
            )
            errors[message] = _error(message, path, release)
            continue
        known = dig(release.chart.facts.default_keys, *path) or release.chart.facts.documented_keys
        for key in sorted((unknown[1] or unknown[2]).split("', '")):
            message = f"the chart's schema does not allow the key {format_path((*path, key))}"
            errors[message] = _error(message, (*path, key), release, did_you_mean(key, known))
    return [errors[message] for message in sorted(errors)]


def _findings(said: str, release: Release) -> Iterator[tuple[Path, str]]:
    """Yield each path with its reason. Of the alternatives of a `oneOf`, the one that got furthest counts."""
    chart: list[str] = []
    groups: list[list[tuple[Path, str]]] = []
    alternatives_indent = -1
    for line in said.partition(_HEADLINE)[2].splitlines()[1:]:
        match = _FINDING.fullmatch(line) or _OLDER_FINDING.fullmatch(line)
        if not match:
            chart = [] if line == f"{release.chart.name}:" else [line.removesuffix(":")] if line else chart
            continue
        indent, pointer, reason = len(match[1]), match[2], match[3]
        if _ONLY_HEADS_OTHERS.fullmatch(reason):
            continue
        finding = _path([*chart, *_steps(pointer)], release.values.data), reason
        if 0 <= alternatives_indent < indent:
            groups[-1].append(finding)
        else:
            groups.append([finding])
            alternatives_indent = indent if re.match("'(oneOf|anyOf)' failed", reason) else -1
    for group in groups:
        yield max(group[1:] or group, key=lambda each: (len(each[0]), bool(_UNKNOWN_KEYS.fullmatch(each[1]))))


def _steps(pointer: str) -> list[str]:
    if pointer[:1] in ("", "/"):
        return split_pointer(pointer)
    return [] if pointer == "(root)" else pointer.split(".")


def _path(steps: list[str], values: Any) -> Path:
    path: Path = ()
    for step in steps:
        path = (*path, int(step) if type(dig(values, *path)) is list and step.isdecimal() else step)
    return path


def _without_value(reason: str) -> str:
    reason = re.sub(r"^'.*' (does not match pattern|is not valid [\w-]+)(?::.*)?", r"the value \1", reason)
    return re.sub(r"^((?:exclusiveM|m)(?:in|ax)imum|multipleOf): got [^ ]+,", r"\1:", reason)


def _error(message: str, path: Path, release: Release, help: str = "") -> InputError:
    places = (release.values.place_of(path[:length]) for length in range(len(path), -1, -1))
    return InputError("helm-values-refused", message, next(filter(None, places), release.at), help)
