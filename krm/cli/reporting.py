"""Print diagnostics to stderr and results to stdout, as UTF-8 whatever the locale."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from krm.items.results import Result
from krm.kyaml.model.errors import InputError


class Reporting(NamedTuple):
    strict: bool = False
    silence: Sequence[str] = ()
    verbose: bool = False

    def shown(self, results: Iterable[Result]) -> list[Result]:
        """The results to report, each once."""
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
    try:
        remaining = memoryview(text.encode(errors="replace"))
        while remaining:  # an unbuffered stdout may take only a part
            remaining = remaining[sys.stdout.buffer.write(remaining) :]
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError("output-failed", f"cannot write the output: {error.strerror}") from None
