"""Run a command so that bad input, a failed write or a working directory that is gone is a diagnostic."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

from krm.base.errors import InputError


def run_guarded(command: Callable[[], int], failure: int = 1) -> int:
    """Return the command's exit status, or `failure`. Every write to stdout and stderr is whole or fails."""
    originals = sys.stdout, sys.stderr
    sys.stdout, sys.stderr = _guarded(sys.stdout, "the output"), _guarded(sys.stderr, "the diagnostics")
    try:
        _require_working_directory()
        try:
            return command()
        except FileNotFoundError:
            _require_working_directory()  # it may have gone since
            raise
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
    except InputError as error:
        from krm.model.items.results import Result

        with suppress(InputError):
            print(Result.from_error(error), file=sys.stderr, flush=True)
        return failure
    finally:
        sys.stdout, sys.stderr = originals


def _require_working_directory() -> None:
    try:
        os.getcwd()
    except OSError:
        help = 'change to one that exists; if it was made anew, run cd "$PWD"'
        raise InputError("path-missing", "the working directory no longer exists", help=help) from None


def _guarded(stream: TextIO, subject: str) -> TextIO:
    if not hasattr(stream, "buffer"):  # a caller has put text in memory there
        return stream
    stream.flush()
    raw = _Destination(getattr(stream.buffer, "raw", stream.buffer), subject)
    return io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "replace", line_buffering=True)


class _Destination(io.RawIOBase):
    """A stream whose first failure is raised, and which drops what comes after that."""

    def __init__(self, raw: Any, subject: str) -> None:
        self._raw = raw
        self._subject = subject
        self._has_failed = False

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return int(self._raw.fileno())

    def isatty(self) -> bool:
        return bool(self._raw.isatty())

    def write(self, data: Any) -> int:
        if self._has_failed:
            return len(data)
        try:
            while (written := self._raw.write(data)) is None:  # a full pipe that does not block
                import select

                select.select([], [self._raw], [])
        except OSError as error:
            self._has_failed = True
            if isinstance(error, BrokenPipeError):
                raise
            raise InputError("output-failed", f"cannot write {self._subject}: {error.strerror}") from None
        return int(written)
