"""Go's durations, such as `90s`, `1.5h` and `1h30m`."""

import re

SECOND = 10**9
_UNITS = {"ns": 1, "us": 1000, "\u00b5s": 1000, "\u03bcs": 1000, "ms": 10**6}
_UNITS |= {"s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND}
_TERM = rf"(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?({'|'.join(_UNITS)})"
_LONGEST_TEXT = 200


def parse_duration(text: str) -> int | None:
    """Return the nanoseconds that `time.ParseDuration` gives, or None if it fails, as past 64 bits."""
    if len(text) > _LONGEST_TEXT or not re.fullmatch(f"[-+]?(?:0|(?:{_TERM})+)", text):
        return None
    total = sum(
        int(whole + fraction) * _UNITS[unit] // int(10 ** len(fraction))
        for whole, fraction, unit in re.findall(_TERM, text)
    )
    total = -total if text[0] == "-" else total
    return total if -(2**63) <= total < 2**63 else None
