"""One run of a function in a process or a container: its time limit, and what it has printed."""

import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Place, Source

TIMEOUT_VARIABLE = "KRM_FUNCTION_TIMEOUT"
_DEFAULT_SECONDS = 120
_MOST_SECONDS = 1_000_000  # more would overflow the timeout of a system call
_KEPT_STDERR_BYTES = 64 * 1024


class Invocation:
    """One run of a function. `name` is what messages call it, and `at` the line that asked for it."""

    def __init__(self, name: str, at: Place) -> None:
        self.name = name
        self.at = at
        self.status = 0
        self._stdout = bytearray()
        self._stderr = b""
        self._seconds = _time_limit()
        self._deadline = math.inf

    @contextmanager
    def running(self) -> Iterator[None]:
        """Start the clock. SIGTERM acts as Ctrl-C meanwhile, so that the caller gets to clean up."""
        self._deadline = time.monotonic() + self._seconds
        # Only the main thread may set a handler, and one that Python did not set could not be put back.
        is_main = threading.current_thread() is threading.main_thread()
        earlier = signal.getsignal(signal.SIGTERM) if is_main else None
        if earlier is not None:
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            yield
        except TimeoutError:
            help = f"set {TIMEOUT_VARIABLE} to allow it more seconds\n{self.stderr}".strip()
            raise self.error("function-timeout", f"did not finish in {self._seconds:g} s", help) from None
        finally:
            if earlier is not None:
                signal.signal(signal.SIGTERM, earlier)

    def seconds_left(self) -> float:
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def add_stdout(self, chunk: bytes) -> None:
        self._stdout += chunk
        if len(self._stdout) > limits.FILE_BYTES:
            raise self.error("limit-exceeded", f"printed more than {limits.FILE_BYTES >> 20} MiB")

    def add_stderr(self, chunk: bytes) -> None:
        self._stderr = (self._stderr + chunk)[-_KEPT_STDERR_BYTES:]

    @property
    def stdout(self) -> Source:
        return Source(f"<output of {self.name}>", bytes(self._stdout))

    @property
    def stderr(self) -> str:
        return self._stderr.decode(errors="replace").strip()

    def error(self, code: str, problem: str, help: str = "") -> InputError:
        return InputError(code, f"the function {self.name} {problem}", self.at, help)

    def failure(self, details: str = "") -> InputError:
        if self.status < 0:
            problem = f"was killed by signal {-self.status}"
        else:
            problem = f"failed with exit status {self.status}" if self.status else "reported an error"
        return self.error("function-failed", problem, f"{details}\n{self.stderr}".strip())

    def unusable_output(self, error: InputError) -> InputError:
        """Return the error for output that cannot be read: that of the crash behind it, if there was one."""
        if self.status:
            return self.failure()
        return self.error("function-output", f"printed no usable output: {error.message}", self.stderr)


def _time_limit() -> float:
    text = os.environ.get(TIMEOUT_VARIABLE) or str(_DEFAULT_SECONDS)
    try:
        if float(text) > 0:
            return min(float(text), _MOST_SECONDS)
    except ValueError:
        pass
    raise InputError("field-value", f'{TIMEOUT_VARIABLE} must be a number of seconds above 0, not "{text}"')
