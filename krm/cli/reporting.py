"""Print diagnostics to stderr and results to stdout, as UTF-8 whatever the locale."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.model.items.results import Result


class Reporting(NamedTuple):
    strict: bool = False
    silence: Sequence[str] = ()
    verbose: bool = False

    def shown(self, results: Iterable[Result]) -> list[Result]:
        """Return the results to report, each once."""
        wanted = (
            result
            for result in results
            if result.severity == "error"
            or (result.code not in self.silence and (self.verbose or result.severity == "warning"))
        )
        return list({str(result): result for result in wanted}.values())

    def report(self, results: Iterable[Result]) -> bool:
        """Print the results, and say whether the command may go on."""
        shown = self.shown(results)
        print_diagnostics(shown)
        fatal = ("error", "warning") if self.strict else ("error",)
        return not any(result.severity in fatal for result in shown)


def print_diagnostics(results: Iterable[Result]) -> None:
    sys.stderr.buffer.write("".join(f"{result}\n" for result in results).encode(errors="replace"))
    sys.stderr.buffer.flush()


def print_error(error: InputError) -> int:
    print_diagnostics([Result.from_error(error)])
    return 1


def print_output(text: str) -> None:
    """Write to stdout. A failure raises `output-failed`: see `krm.model.standard_streams`."""
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()
