"""Number the entries of a report so that those which share a key, directly or through others, are one."""

from collections.abc import Hashable, Iterable


def topics_of(keys_by_entry: Iterable[Iterable[Hashable]]) -> list[int]:
    """Return the number of each entry's connected component, counted from 1 in the order of the entries."""
    parents: list[int] = []
    holders: dict[Hashable, int] = {}

    def root_of(entry: int) -> int:
        while parents[entry] != entry:
            parents[entry] = parents[parents[entry]]
            entry = parents[entry]
        return entry

    for entry, keys in enumerate(keys_by_entry):
        parents.append(entry)
        for key in keys:
            parents[root_of(entry)] = root_of(holders.setdefault(key, entry))
    numbers: dict[int, int] = {}
    return [numbers.setdefault(root_of(entry), len(numbers) + 1) for entry in range(len(parents))]
