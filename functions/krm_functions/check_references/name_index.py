"""Find the names that are nearly a given one, without a scan of all names."""

from collections.abc import Iterable, Iterator

from krm.sdk.cluster import typo_of

_LONGEST_NAME = 253


class NameIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = dict.fromkeys(names)
        self._by_shortening: dict[str, list[str]] = {}
        self._by_end: dict[str, list[str]] = {}
        for name in self._names:
            for shorter in _shortenings(name):
                self._by_shortening.setdefault(shorter, []).append(name)
            for end in _ends(name):
                self._by_end.setdefault(end, []).append(name)

    def typo(self, name: str) -> str | None:
        """Return a name that is one typo away. Two such names are equal once each loses at most a letter."""
        return typo_of(
            name, (each for key in _shortenings(name) for each in self._by_shortening.get(key, ()))
        )

    def with_other_words(self, name: str) -> list[str]:
        """Return the names that have more or fewer words at one end."""
        noun = name.rpartition("-")[2] if name.count("-") > 1 else ""  # too little is left of the name
        shorter = (end for end in _ends(name) if end in self._names and end != noun)
        return [*self._by_end.get(name, ()), *shorter]


def _shortenings(name: str) -> Iterable[str]:
    text = name[:_LONGEST_NAME].lower().replace("_", "-")
    return dict.fromkeys(text[:index] + text[index + 1 :] for index in range(len(text) + 1))


def _ends(name: str) -> Iterator[str]:
    for index, character in enumerate(name[:_LONGEST_NAME]):
        if character == "-":
            yield from (name[:index], name[index + 1 :])
