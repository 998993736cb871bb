"""Print diagnostics to stderr and results to stdout, as UTF-8 whatever the locale."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from krm.base.errors import InputError
from krm.model.items.results import Result

if TYPE_CHECKING:
    from krm.model.items.findings import Finding, Policy, Trace


class Reporting(NamedTuple):
    strict: bool = False
    silence: Sequence[str] = ()
    verbose: bool = False

    def policy(self) -> "Policy":
        from krm.model.items.findings import Policy

        return Policy(with_notes=self.verbose, hide=self.silence, is_strict=self.strict)

    def settled(self, results: Iterable[Result], trace: "Trace" = list) -> "list[Finding]":
        """Return the findings to report, one for each cause."""
        results = list(results)
        if not any(self.verbose or each.severity != "info" for each in results):
            return []  # spares most builds the import
        from krm.model.items.findings import by_cause, settle

        return by_cause(settle(results, self.policy(), trace=trace), is_brief=False)

    def report(self, results: Iterable[Result], trace: "Trace" = list) -> bool:
        """Print the findings, and say whether the command may go on."""
        print_diagnostics(findings := self.settled(results, trace))
        return self.passes(findings)

    def passes(self, findings: "Iterable[Finding]") -> bool:
        fatal = ("error", "warning") if self.strict else ("error",)
        return not any(each.severity in fatal for each in findings)


def print_diagnostics(results: "Iterable[Result | Finding]") -> None:
    sys.stderr.buffer.write("".join(f"{result}\n" for result in results).encode(errors="replace"))
    sys.stderr.buffer.flush()


def print_error(error: InputError) -> int:
    print_diagnostics([Result.from_error(error)])
    return 1


def print_output(text: str) -> None:
    """Write to stdout. A failure raises `output-failed`: see `krm.model.standard_streams`."""
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()
