"""Read Kubernetes' quantities, so that `1Gi` equals `1024Mi`."""

import re
from fractions import Fraction

_QUANTITY = re.compile(
    r"([-+]?(?:\d{1,30}\.?\d{0,30}|\.\d{1,30}))(?:([KMGTPE])i|([numkMGTPE])|([eE][-+]?\d\d?))?"
)


def parse_quantity(text: str) -> Fraction:
    """Return the number that a quantity stands for, or raise ValueError."""
    if not (match := _QUANTITY.fullmatch(text)):
        raise ValueError(text)
    digits, binary, decimal, exponent = match.groups("")
    number = Fraction(digits + exponent)
    if binary:
        return number * Fraction(1024) ** ("KMGTPE".index(binary) + 1)
    return number * Fraction(1000) ** ("num kMGTPE".index(decimal or " ") - 3)
