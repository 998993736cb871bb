"""Results and errors in the form that other programs get from `krm.api` and `krm.sdk.testing`."""

from collections.abc import Iterable
from typing import NamedTuple

from krm.base.errors import InputError, Severity
from krm.model.items.findings import Policy, settle
from krm.model.items.results import Result


class Diagnostic(NamedTuple):
    """A warning or a note. `file` is empty, and `line` and `column` are 0, if it has no place."""

    severity: Severity
    code: str
    message: str
    help: str = ""
    file: str = ""
    line: int = 0
    column: int = 0

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}:{self.column}: " if self.file else ""
        help = f"\n  help: {self.help}" if self.help else ""
        return f"{place}{self.severity}[{self.code}]: {self.message}{help}"


def to_diagnostics(results: Iterable[Result], with_notes: bool = True) -> list[Diagnostic]:
    """Return each result once, with its line and without Secrets' values. Raise the first error."""
    results = list(results)
    if errors := [result for result in results if result.severity == "error"]:
        raise to_error(*errors)
    return [
        Diagnostic(each.severity, each.code, each.message, each.help, *(each.position or ()))
        for each in settle(results, Policy(with_notes))
    ]


def to_error(first: Result, *others: Result) -> InputError:
    """Return the exception for failed results, without Secrets' values. Its notes show them with lines."""
    shown = first.masked()
    error = InputError(first.code, shown.message, first.at, shown.help)
    for result in (first, *others):
        error.add_note(str(result))
    return error
