"""Spread jobs over the cores. This process takes its share, so later jobs inherit what it has learned."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import partial
from itertools import takewhile
from typing import Any, TypeVar

from krm.base.errors import InputError
from krm.base.forks import cores, forked, other_cores
from krm.model.masking.notes import Notes, current_notes

J = TypeVar("J")
R = TypeVar("R")
# Told how many jobs are done, and of how many.
Progress = Callable[[int, int], None]
_NO_SCOPE = nullcontext()
_MANY_JOBS = 16
_FORK_SECONDS = 0.03  # once the clusters are in memory
_RUNS_PER_WORKER = 256  # so that one byte names a run, and a pipe holds them all


def run_jobs(
    work: Callable[[J], R],
    jobs: Sequence[J],
    progress: Progress,
    scope: AbstractContextManager[Any] = _NO_SCOPE,
    *,
    may_be_quick: bool = False,
) -> list[R]:
    """The results, in the order of the jobs. A worker leaves its copy of `scope` when it ends.

    Many jobs that `may_be_quick` are begun without a worker, since they may be done before it would start.
    """
    if may_be_quick and len(jobs) >= _MANY_JOBS:
        deadline = time.monotonic() + _FORK_SECONDS
        first = [work(each) for each in takewhile(lambda _: time.monotonic() < deadline, jobs)]
        return first + run_jobs(work, jobs[len(first) :], progress, scope)
    results: dict[int, R] = {}
    if (count := min(cores(), len(jobs))) > 1:
        with ExitStack() as stack, other_cores(are_idle=False):
            queue = _Queue(len(jobs), count, stack)
            serve = partial(_serve, work, jobs, scope, queue, os.getpid())
            workers = [stack.enter_context(forked(partial(serve, number))) for number in range(1, count)]
            for index in queue.jobs_for(0):
                results[index] = work(jobs[index])
                progress(queue.done + 1, len(jobs))
            answers = [wait() for wait in workers]
            progress(queue.done, len(jobs))
        for done, notes in filter(None, answers):
            results |= done
            current_notes().add(notes)
        if len(results) < len(jobs) and not all(answers):
            message = "a worker process ended before its builds were done"
            raise InputError("check-incomplete", message, help="see whether memory ran out")
    for index, job in enumerate(jobs):
        if index not in results:  # one that failed in a worker raises its error here
            results[index] = work(job)
            progress(len(results), len(jobs))
    return [results[index] for index in range(len(jobs))]


class _Queue:
    """Neighbours in a sorted list of folders share most, so each worker has a stretch of the jobs.

    A stretch is a pipe that holds the numbers of its runs of jobs, so that only one process can take each.
    """

    def __init__(self, jobs: int, workers: int, stack: ExitStack) -> None:
        import mmap

        self._is_done = stack.enter_context(mmap.mmap(-1, jobs))
        self._stretches: list[tuple[int, list[range]]] = []
        for number in range(workers):
            stretch = range(jobs * number // workers, jobs * (number + 1) // workers)
            length = len(stretch) // _RUNS_PER_WORKER + 1
            runs = [stretch[start : start + length] for start in range(0, len(stretch), length)]
            readable, writable = os.pipe()
            stack.callback(os.close, readable)
            with open(writable, "wb") as pipe:
                pipe.write(bytes(range(len(runs))))
            self._stretches.append((readable, runs))

    @property
    def done(self) -> int:
        return self._is_done[:].count(1)

    def jobs_for(self, worker: int) -> Iterator[int]:
        """Yield the jobs of the worker's own stretch, and then what is left of the others."""
        for pipe, runs in self._stretches[worker:] + self._stretches[:worker]:
            while number := os.read(pipe, 1):
                for index in runs[number[0]]:
                    yield index
                    self._is_done[index] = 1


def _serve(
    work: Callable[[J], R],
    jobs: Sequence[J],
    scope: AbstractContextManager[Any],
    queue: _Queue,
    parent: int,
    number: int,
) -> tuple[dict[int, R], Notes]:
    results = {}
    with suppress(Exception), scope:
        for index in queue.jobs_for(number):
            if os.getppid() != parent:
                break
            results[index] = work(jobs[index])
    if current_notes().is_empty:
        return results, Notes()
    from krm.model.masking.known import known_values

    return results, known_values().as_notes()
