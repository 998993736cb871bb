"""Do work in a forked process, which inherits whatever has been parsed already.

with ahead(work, len(resources)) as result:
    ...  # other work
    found = result()
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO, TypeVar

T = TypeVar("T")
_MANY_OBJECTS = 200
_are_others_idle = False
# By id, which is the same in both processes: the objects that a result refers to and does not copy.
_inherited: dict[int, object] = {}


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def idle_cores() -> int:
    """Return how many processes may be forked to work ahead."""
    return cores() - 1 if _are_others_idle and is_only_thread() else 0


@contextmanager
def other_cores(*, are_idle: bool) -> Iterator[None]:
    """Let forks use the other cores within the block.

    Only the command calls them idle, since a program that uses `krm.api` may not bear a fork.
    """
    global _are_others_idle
    before, _are_others_idle = _are_others_idle, are_idle
    try:
        yield
    finally:
        _are_others_idle = before


def is_only_thread() -> bool:
    return "threading" not in sys.modules or sys.modules["threading"].active_count() == 1


@contextmanager
def ahead(work: Callable[[], T], objects: int, inherited: Iterable[object] = ()) -> Iterator[Callable[[], T]]:
    """Yield a function that returns the result of read-only work. With many objects, an idle core does it."""
    if objects < _MANY_OBJECTS or not idle_cores():
        yield work
        return
    with forked(work, inherited) as result, other_cores(are_idle=False):
        yield lambda: work() if (found := result()) is None else found


@contextmanager
def forked(work: Callable[[], T], inherited: Iterable[object] = ()) -> Iterator[Callable[[], T | None]]:
    """Yield a function that waits for the work and returns its result, or None if the work failed.

    What the work changes is lost, and its result is a copy, except for the `inherited` objects in it.
    """
    import pickle
    import signal

    def result() -> T | None:
        _inherited.update(known)
        try:
            found: T = pickle.loads(source.read())
            return found
        except Exception:  # nothing was sent, or what cannot be copied
            return None
        finally:
            _inherited.clear()

    known = {id(each): each for each in inherited}
    readable, writable = os.pipe()
    with open(readable, "rb") as source:
        with open(writable, "wb") as sink, other_cores(are_idle=False):
            child = _fork(lambda: _send(work, known, source, sink))
        try:
            yield result
        finally:
            if child:
                with suppress(ProcessLookupError, ChildProcessError):  # with SIGCHLD ignored, it is gone
                    os.kill(child, signal.SIGTERM)
                    source.close()
                    os.waitpid(child, 0)


def _fork(run: Callable[[], None]) -> int:
    """Return the id of a process that runs this and never returns, or 0 if the system refuses one."""
    import signal

    def end(number: int, frame: object) -> None:
        for each in endings:  # a second signal must not cut the clean-up short
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit

    endings, parent = (signal.SIGTERM, signal.SIGHUP), os.getpid()
    try:
        if not (child := os.fork()):
            signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to act on
            for each in endings:
                signal.signal(each, end)
            run()
            os._exit(0)
        return child
    except OSError:
        return 0
    finally:
        if os.getpid() != parent:
            os._exit(1)


def _send(work: Callable[[], object], known: dict[int, object], source: BinaryIO, sink: BinaryIO) -> None:
    import io
    import pickle

    def reduce(each: Any) -> Any:
        return (_inherited_at, (id(each),)) if id(each) in known else each.__reduce_ex__(protocol)

    source.close()  # left open, it would hide the parent's death
    protocol = pickle.HIGHEST_PROTOCOL
    pickler = pickle.Pickler(data := io.BytesIO(), protocol)
    pickler.dispatch_table = dict.fromkeys(map(type, known.values()), reduce)
    pickler.dump(work())  # whole, since the parent reads nothing before its own work is done
    with sink:
        sink.write(data.getbuffer())


def _inherited_at(address: int) -> object:
    return _inherited[address]
