"""Run a script in a child process that the system holds to limits on memory and CPU time.

The interpreter counts steps and allocations, but one step, such as joining huge strings, can cost any amount.
"""

import marshal
import os
import resource
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

_OUT_OF_MEMORY = 3


class LimitExceeded(Exception):
    """The script ran out of the resource that the argument names: "memory" or "time"."""


def confined(work: Callable[[], Any], *, more_bytes: int, seconds: int) -> Any:
    """Return the result of `work`, which must be made of built-in types."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        _serve(work, writing, more_bytes, seconds)
    os.close(writing)
    try:
        with open(reading, "rb") as pipe:
            answer = pipe.read()
    except BaseException:
        os.kill(child, signal.SIGKILL)
        raise
    finally:
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status in (_OUT_OF_MEMORY, -signal.SIGKILL):
        raise LimitExceeded("memory" if status == _OUT_OF_MEMORY else "time")
    if status:
        raise ChildProcessError(f"the interpreter ended with status {status}")
    return marshal.loads(answer)


def _serve(work: Callable[[], Any], writing: int, more_bytes: int, seconds: int) -> NoReturn:
    status = 1
    try:
        _lower(resource.RLIMIT_CPU, seconds)
        # Only Linux enforces the limit on memory, and has this file.
        with suppress(FileNotFoundError), open("/proc/self/statm") as sizes:
            _lower(resource.RLIMIT_AS, int(sizes.read().split()[0]) * resource.getpagesize() + more_bytes)
        with open(writing, "wb") as pipe:
            pipe.write(marshal.dumps(work()))
        status = 0
    except MemoryError:
        status = _OUT_OF_MEMORY
    finally:
        os._exit(status)


def _lower(kind: int, limit: int) -> None:
    present = resource.getrlimit(kind)[0]
    limit = limit if present == resource.RLIM_INFINITY else min(limit, present)
    resource.setrlimit(kind, (limit, limit))
