"""Inputs on which an entry's outcome is wrong, by the code that they get, and their harmless look-alikes."""

from . import erasing, excluding, ignored, missed, overreaching, stale

FAULTS = {}
HARMLESS = {}
for kind in (missed, overreaching, stale, erasing, excluding, ignored):
    for code, cases in kind.FAULTS.items():
        assert FAULTS.setdefault(code, {}).keys().isdisjoint(cases)
        FAULTS[code] |= cases
    assert HARMLESS.keys().isdisjoint(kind.HARMLESS)
    HARMLESS |= kind.HARMLESS
