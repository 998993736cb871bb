"""The entry points of `krm`, `kubectl-krm` and `krm-fn`."""

import gc
import os
import sys
from collections.abc import Callable
from typing import NoReturn

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> NoReturn:
    _exit_with(lambda: _dispatch(sys.argv[1:]))


def function_main() -> NoReturn:
    _exit_with(lambda: _dispatch(["fn", *sys.argv[1:]]))


def _dispatch(arguments: list[str]) -> int:
    # Importing click takes as long as a small build, and calls without options have nothing to parse.
    command, *rest = arguments or [""]
    if not any(argument.startswith("-") for argument in rest):
        if command == "build" and len(rest) <= 1:
            from krm.cli.run_build import run_build

            return run_build(rest[0] if rest else ".")
        if command == "fn" and all("=" in argument for argument in rest[1:]):
            from krm.cli.run_function import run_function
            from krm_functions import NAMES

            name = rest.pop(0) if rest and "=" not in rest[0] else None
            if name is None or name in NAMES:
                return run_function(name, None, rest)
    from krm.cli.root import run_command

    return run_command(arguments)


def _exit_with(command: Callable[[], int]) -> NoReturn:
    # Documents have no cycles and live to the end, so looking for garbage and freeing them is wasted time.
    gc.disable()
    # The limits on nesting and on the depth of bases keep recursion well below this.
    sys.setrecursionlimit(10_000)
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:  # closed, as by `2>&-`
            setattr(sys, name, open(os.devnull, "r+"))  # noqa: SIM115
    try:
        status = command()
        sys.stdout.flush()
        sys.stderr.flush()
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = _PIPE_CLOSED
    os._exit(status)
