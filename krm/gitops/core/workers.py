"""Spread jobs over the cores. Workers are forked, so they inherit whatever has been parsed already."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from typing import TYPE_CHECKING, Any, TypeVar

from krm.base.errors import InputError
from krm.model.masking.workers import add_notes, take_notes

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

J = TypeVar("J")
R = TypeVar("R")
# Told how many jobs are done, and of how many.
Progress = Callable[[int, int], None]
# Neighbours in a sorted list of folders share most, so each worker has a stretch of the list. It takes them a
# run at a time, and then helps out at the far end of another's.
_LONGEST_RUN = 16
_RUNS_PER_WORKER = 8
_NO_SCOPE = nullcontext()


def run_jobs(
    work: Callable[[J], R],
    jobs: Sequence[J],
    progress: Progress,
    scope: AbstractContextManager[Any] = _NO_SCOPE,
) -> list[R]:
    """The results, in the order of the jobs. A worker leaves its copy of `scope` when it ends."""
    count = min(_cores(), len(jobs))
    results = {}
    finished = (
        _in_workers(work, jobs, scope, count) if count > 1 else (pair for pair in enumerate(map(work, jobs)))
    )
    with closing(finished):
        for index, result in finished:
            results[index] = result
            progress(len(results), len(jobs))
    return [results[index] for index in range(len(jobs))]


def _in_workers(
    work: Callable[[J], R], jobs: Sequence[J], scope: AbstractContextManager[Any], count: int
) -> Generator[tuple[int, R], None, None]:
    import multiprocessing.connection

    length = max(1, min(_LONGEST_RUN, len(jobs) // (count * _RUNS_PER_WORKER)))
    runs = [slice(start, start + length) for start in range(0, len(jobs), length)]
    shares = [deque(runs[len(runs) * n // count : len(runs) * (n + 1) // count]) for n in range(count)]
    share_of: dict[Any, deque[slice]] = {}
    context = multiprocessing.get_context("fork")
    workers = []
    busy: dict[Any, slice] = {}

    def assign(connection: "Connection") -> None:
        own, longest = share_of[connection], max(shares, key=len)
        run = own.popleft() if own else longest.pop() if longest else None
        connection.send(run)
        if run:
            busy[connection] = run

    try:
        for share in shares:
            ours, theirs = context.Pipe()
            share_of[ours] = share
            worker = context.Process(target=_serve, args=(theirs, [ours, *busy], work, jobs, scope))
            worker.start()
            workers.append(worker)
            theirs.close()
            assign(ours)
        while busy:
            connection: Any = multiprocessing.connection.wait(list(busy))[0]
            run = busy.pop(connection)
            results, notes = _receive(connection)
            add_notes(notes)
            assign(connection)
            yield from enumerate(results, run.start)
    except BaseException:
        for worker in workers:
            worker.terminate()
        raise
    finally:
        for worker in workers:
            worker.join()


def _serve(
    connection: "Connection",
    inherited: list["Connection"],
    work: Callable[[J], R],
    jobs: Sequence[J],
    scope: AbstractContextManager[Any],
) -> None:
    # Ctrl-C is the parent's to act on. Its signal to end must still let `scope` clean up.
    signal.signal(signal.SIGINT, lambda *_: None)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for other in inherited:  # left open, these would hide the parent's death
        other.close()
    with suppress(KeyboardInterrupt, EOFError, ConnectionError), scope:
        while run := connection.recv():
            connection.send(([work(job) for job in jobs[run]], take_notes()))


def _receive(connection: "Connection") -> Any:
    try:
        return connection.recv()
    except (EOFError, ConnectionError):
        message = "a worker process ended before its builds were done"
        raise InputError("check-incomplete", message, help="see whether memory ran out") from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
