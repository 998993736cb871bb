"""The order in which kustomize prints map keys: non-letters before letters, digit runs by value."""

from collections.abc import Iterable
from functools import cmp_to_key
from itertools import islice, takewhile

_LETTERS_LAST = {code: code + 128 if chr(code).isalpha() else code for code in range(128)}
# Keys of these alone are ordered by the table above.
_PLAIN = frozenset(map(chr, range(32, 127))) - frozenset("0123456789")


def sort_keys(keys: Iterable[str]) -> list[str]:
    ordered = sorted(keys, key=lambda key: key.translate(_LETTERS_LAST))
    if not _PLAIN.issuperset("".join(ordered)):
        ordered.sort(key=cmp_to_key(_compare))
    return ordered


def _compare(left: str, right: str) -> int:
    for index, (a, b) in enumerate(zip(left, right, strict=False)):
        if a == b:
            continue
        if a.isalpha() or b.isalpha():
            return -1 if (a.isalpha(), a) < (b.isalpha(), b) else 1
        shared = left[:index]
        shared_digits = shared[len(shared.rstrip("0123456789")) :]
        lead = int("0" in (a, b) and bool(shared_digits.strip("0")))
        return -1 if (*_digit_run(left, index, lead), a) < (*_digit_run(right, index, lead), b) else 1
    return len(left) - len(right)


def _digit_run(key: str, start: int, value: int) -> tuple[int, int]:
    """Return the value and length of the digits at `start`. The value wraps as Go's int64 does."""
    digits = list(takewhile(str.isdecimal, islice(key, start, None)))
    for digit in digits:
        value = (value * 10 + ord(digit) - ord("0") + 2**63) % 2**64 - 2**63
    return value, len(digits)
