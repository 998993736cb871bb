"""The entry points of `krm`, `kubectl-krm` and `krm-fn`."""

import gc
import os
import sys
from typing import NoReturn

from krm.base.forks import other_cores
from krm.cli.module_finder import install_module_finder

_CRASHED = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main() -> NoReturn:
    _exit_after(sys.argv[1:])


def function_main() -> NoReturn:
    _exit_after(["fn", *sys.argv[1:]])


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


def _exit_after(arguments: list[str]) -> NoReturn:
    # Documents have no cycles and live to the end, so looking for garbage and freeing them is wasted time.
    gc.disable()
    # The limits on nesting and on the depth of bases keep recursion well below this.
    sys.setrecursionlimit(10_000)
    install_module_finder()
    from krm.kyaml.lean_import import import_extension_alone
    from krm.model.standard_streams import run_guarded

    import_extension_alone()
    # One may be closed, as by `2>&-`. Writing to a closed stdout must still fail.
    for name, flags, mode in (
        ("stdin", os.O_RDONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_RDWR, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))
    # For these, 1 is an answer: there are differences, or the gate fails.
    has_verdict = arguments[:1] in (["diff"], ["review"])
    try:
        with other_cores(are_idle=True):
            status = run_guarded(lambda: _dispatch(arguments), failure=_CRASHED if has_verdict else 1)
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = _PIPE_CLOSED
    except Exception:
        status = _CRASHED
        try:
            sys.excepthook(*sys.exc_info())
            sys.stderr.flush()
        finally:  # out of memory, even that may fail
            os._exit(status)
    os._exit(status)
