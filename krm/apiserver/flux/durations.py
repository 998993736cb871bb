"""Durations as Flux writes them: `90s`, `1.5h`, `1h30m`."""

import re

SECOND = 10**9
LONGEST = 2**63 - 1
_UNITS = {"ms": SECOND // 1000, "s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}
_TERM = r"([0-9]+)(?:\.([0-9]+))?(ms|s|m|h)"


def nanoseconds(text: str) -> float | None:
    """The length of a duration, or None if the text is not one."""
    if not re.fullmatch(f"(?:{_TERM})+", text):
        return None
    return sum(
        float(whole) * _UNITS[unit] + int(fraction[:18].ljust(18, "0")) * _UNITS[unit] // 10**18
        for whole, fraction, unit in re.findall(_TERM, text)
    )
