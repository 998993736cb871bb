"""Make several requests at once."""

from collections.abc import Callable, Sequence
from typing import TypeVar

_THREADS = 8

T = TypeVar("T")
Answer = TypeVar("Answer")


def in_threads(ask: Callable[[T], Answer], subjects: Sequence[T]) -> dict[T, Answer]:
    if len(subjects) <= 1:
        return {each: ask(each) for each in subjects}
    from multiprocessing.pool import ThreadPool  # its threads do not hold up an exit after Ctrl-C

    with ThreadPool(min(_THREADS, len(subjects))) as pool:
        answers = pool.map(ask, subjects, chunksize=1)
        pool.close()
        pool.join()
    return dict(zip(subjects, answers, strict=True))
