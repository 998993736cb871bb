"""Decide when it is safe to say that an object does not exist, although krm cannot see all of a cluster."""

from collections.abc import Sequence

from krm.gitops.core.units import Unit

# Where this many names of a kind are in git for each one that is not, the one is probably a mistake.
_PRESENT_FOR_EACH_MISSING = 4


def is_all_visible(units: Sequence[Unit]) -> bool:
    """Return whether every unit was rendered. Charts do not count: they seldom make what Flux refers to."""
    return all(unit.is_complete or unit.key.kind in ("HelmRelease", "FluxInstance") for unit in units)


def has_failure(units: Sequence[Unit]) -> bool:
    """Return whether a unit failed, so that what seems to be missing may only be a consequence."""
    return any(unit.resources is None and unit.has_failed for unit in units)


def is_exception(present: int, missing: int) -> bool:
    return present >= _PRESENT_FOR_EACH_MISSING * missing
