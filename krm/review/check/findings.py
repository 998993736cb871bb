"""A result with its line looked up: small enough to leave a worker, and comparable between builds."""

import re
from typing import NamedTuple

from krm.base.errors import Severity
from krm.base.source import Position
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.validation.slips import slip_of

# The message names the cause, and each place that has it is only one of its users.
ONE_CAUSE = ("flux-variables-missing",)


class Finding(NamedTuple):
    severity: Severity
    code: str
    message: str
    position: Position | None
    help: str
    problem: tuple[object, ...]
    """The same for one mistake, whatever each overlay calls the resource."""
    builds: tuple[str, ...] = ()

    @property
    def has_one_cause(self) -> bool:
        return self.code in ONE_CAUSE

    @classmethod
    def of(cls, result: Result) -> "Finding":
        result = result.masked()
        position = result.at.position() if result.at else None
        subject: tuple[object, ...] = (result.message,)
        if resource := result.resource:
            origin = resource.at.source and resource.at.source.name, resource.at.document, resource.at.path
            # This message also names the object referred to, which each overlay renames.
            what = result.field if result.code == "reference-stale" else _unnamed(result.message, resource)
            subject = origin, what
        place = None if result.code in ONE_CAUSE else position
        problem = slip_of(result) if result.code.startswith("invalid-") else (result.code, place, *subject)
        return cls(result.severity, result.code, result.message, position, result.help, problem)


def _unnamed(message: str, resource: Resource) -> str:
    """The message may date from before later steps renamed or moved the resource."""
    message = re.sub(r"\[\d+\]", "", message)  # a patch may shift the elements of a list
    for each in sorted(resource.names, key=lambda each: -len(each.name)):
        message = message.replace(f"{each.kind} {each.namespace}/{each.name}", "")
        message = message.replace(f"{each.kind} {each.name}", "")
    return message


_WEIGHTS = {"info": 0, "warning": 1, "error": 2}


def merged(findings: list[Finding]) -> list[Finding]:
    """Each problem once, at its gravest, with every build that has it; in the order of files and lines."""
    problems: dict[tuple[object, ...], list[Finding]] = {}
    for finding in findings:
        problems.setdefault(finding.problem, []).append(finding)
    once = (
        max(same, key=lambda finding: _WEIGHTS[finding.severity])._replace(
            builds=tuple(dict.fromkeys(build for finding in same for build in finding.builds))
        )
        for same in problems.values()
    )
    return sorted(once, key=lambda finding: (finding.position or (), finding.code, finding.message))
