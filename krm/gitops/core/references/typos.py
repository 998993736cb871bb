"""Tell a slip of the fingers from a name that is merely alike, as `team-a` is like `team-b`."""

import re
from collections.abc import Iterable

_SHORTEST_WORD = 4


def typo_of(name: str, candidates: Iterable[str]) -> str | None:
    """Return the candidate that differs from the name by one wrong, lost, added or swapped character."""
    return next((each for each in candidates if each != name and _is_typo(name, each)), None)


def _shared_length(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, pair in pairs if pair[0] != pair[1]), min(len(one), len(other)))


def _is_typo(name: str, meant: str) -> bool:
    if abs(len(name) - len(meant)) > 1 or len(meant) < _SHORTEST_WORD:
        return False
    if name.lower().replace("_", "-") == meant.lower():
        return True
    start = _shared_length(name, meant)
    end = _shared_length(name[start:][::-1], meant[start:][::-1])
    wrong, right = name[start : len(name) - end], meant[start : len(meant) - end]
    if re.search(r"\d", wrong + right):  # numbered names come in series
        return False
    if len(wrong) == len(right) == 1:
        word = re.split(r"[-.]", meant[:start])[-1] + re.split(r"[-.]", meant[start:])[0]
        return len(word) >= _SHORTEST_WORD or not right.isalnum()
    return len(wrong) + len(right) == 1 or (len(wrong) == 2 and wrong == right[::-1])
