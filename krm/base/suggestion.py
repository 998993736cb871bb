"""Near misses: find the name that was probably meant.

`nearest` and `did_you_mean` add a hint to a mistake that is certain. `typo_of` is strict enough to be the
evidence for one, and does not take `team-a` for `team-b`.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import Self

# Keeps a build with many unmatched entries linear.
_MOST_CANDIDATES = 500
_SHORTEST_WORD = 4
_LOOSE = 0.6


class Suggestion(str):
    """A "did you mean" `help` that keeps its two words for an editor's quick fix, also when text is added."""

    wrong: str
    meant: str

    def __new__(cls, wrong: str, meant: str, text: str = "") -> Self:
        self = super().__new__(cls, text or f'did you mean "{meant}"?')
        self.wrong, self.meant = str(wrong), str(meant)
        return self

    def __add__(self, more: str) -> "Suggestion":
        return Suggestion(self.wrong, self.meant, f"{self}{more}")

    def __radd__(self, more: str) -> "Suggestion":
        return Suggestion(self.wrong, self.meant, f"{more}{self}")

    def __reduce__(self) -> tuple[type[Self], tuple[str, str, str]]:
        return type(self), (self.wrong, self.meant, str(self))


def nearest(word: str, candidates: Iterable[str], cutoff: float = _LOOSE) -> str | None:
    """Return the candidate that is most like the word, if any is alike enough."""
    return _nearest(str(word[:200]), tuple(map(str, islice(candidates, _MOST_CANDIDATES))), cutoff)


# A repository often repeats one typo in many files.
@lru_cache(maxsize=64)
def _nearest(word: str, candidates: tuple[str, ...], cutoff: float) -> str | None:
    if not candidates:
        return None
    import difflib

    for match in difflib.get_close_matches(word, candidates, cutoff=cutoff):
        # A shared word, such as "operator" or "yaml", is enough for a loose match. The rest must match too.
        one, other = (re.findall(r"[^-_./]+", each) for each in (word, match))
        wrong, right = ("".join(w for w in a if w not in b) for a, b in ((one, other), (other, one)))
        if cutoff > _LOOSE or not (wrong and right) or difflib.get_close_matches(wrong, [right], 1, cutoff):
            return match
    return None


def did_you_mean(word: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """Return a hint that names the candidate nearest to the word, or `otherwise` if none is near."""
    match = nearest(word, candidates)
    return Suggestion(word, match) if match else otherwise


def nearest_in_any_case(word: str, candidates: Iterable[str], cutoff: float = _LOOSE) -> str | None:
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    match = nearest(word.lower(), by_lower_case, cutoff)
    return by_lower_case[match] if match else None


def respelling_of(key: str, candidates: Iterable[str]) -> str | None:
    """Return a candidate with the same letters, whatever their order, their case and the separators."""

    def letters(word: str) -> list[str]:
        return sorted(word.lower().replace("_", "").replace("-", ""))

    return next((each for each in candidates if letters(each) == letters(key)), None)


def differ_in_digits_only(one: str, other: str) -> bool:
    """Return whether two names belong to a numbered series, so that neither is a typo of the other."""
    return re.sub(r"\d", "", one) == re.sub(r"\d", "", other)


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
        word = re.split(r"[-._]", meant[:start])[-1] + re.split(r"[-._]", meant[start:])[0]
        return len(word) >= _SHORTEST_WORD or not right.isalnum()
    return len(wrong) + len(right) == 1 or (len(wrong) == 2 and wrong == right[::-1])
