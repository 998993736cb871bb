"""Build in a forked process, and take over the resources with what was noted about their Secrets."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from krm.base.forks import forked, idle_cores
from krm.kyaml.scalars import BLANK, BLANK_IN_FLOW
from krm.model.masking.notes import Notes, current_notes

K = TypeVar("K")
V = TypeVar("V")
_MOST_PROCESSES = 4


@contextmanager
def building_ahead(
    build: Callable[[], dict[K, V]], inherited: Iterable[object]
) -> Iterator[Callable[[], dict[K, V]]]:
    """Yield a function that waits for the outputs of a forked build. If the process fails, there are none."""
    notes = current_notes()

    @cache
    def outputs() -> dict[K, V]:
        found, taken = result() or ({}, Notes())
        notes.add(taken)
        return found

    def work() -> tuple[dict[K, V], Notes]:
        return build(), Notes(secrets=notes.secrets, copies=notes.copies, texts=notes.texts)

    with forked(work, (BLANK, BLANK_IN_FLOW, notes, *inherited)) as result:
        yield outputs


def shares_for_others(sizes: dict[K, int], own_weight: float) -> list[list[K]]:
    """Return the last jobs, as one stretch for each idle core. This process keeps `own_weight` stretches."""
    others = min(idle_cores(), _MOST_PROCESSES - 1)
    stretch = sum(sizes.values()) / (others + own_weight)
    shares: list[list[K]] = [[]]
    room = stretch * own_weight
    for job, size in sizes.items():
        if shares[-1] and room < size / 2 and len(shares) <= others:
            shares.append([])
            room += stretch
        shares[-1].append(job)
        room -= size
    return shares[1:]
