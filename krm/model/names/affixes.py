"""Tell apart resources that once had the same name, by the prefixes and suffixes they were given."""

from krm.model.resources.resource import Resource

Affixes = tuple[str, ...]
_FEW = 8


class Rivals:
    """Resources that a reference could mean. One base under many overlays makes many."""

    def __init__(self, resources: list[Resource]) -> None:
        self.resources = resources
        self._indexes: tuple[_TailIndex, _TailIndex] | None = None

    def closest_to(self, referrer: Resource) -> list[Resource]:
        """Return the resources whose affixes end as the referrer's do.

        A resource without affixes fits too, unless that leaves several.
        """
        if len(self.resources) < 2:
            return self.resources
        fitting = [each for each in self._shortlist(referrer) if _fits(each, referrer, allow_empty=True)]
        if len(fitting) > 1:
            return [each for each in fitting if _fits(each, referrer, allow_empty=False)]
        return fitting

    def _shortlist(self, referrer: Resource) -> list[Resource]:
        if len(self.resources) <= _FEW:
            return self.resources
        if self._indexes is None:
            self._indexes = (
                _TailIndex([each.prefixes for each in self.resources]),
                _TailIndex([each.suffixes for each in self.resources]),
            )
        by_prefix, by_suffix = self._indexes
        groups = min(
            by_prefix.groups(referrer.prefixes),
            by_suffix.groups(referrer.suffixes),
            key=lambda groups: sum(map(len, groups)),
        )
        return [self.resources[index] for index in sorted(index for group in groups for index in group)]


class _TailIndex:
    def __init__(self, affix_lists: list[Affixes]) -> None:
        self._equal_to: dict[Affixes, list[int]] = {}
        self._ending_in: dict[Affixes, list[int]] = {}
        for index, affixes in enumerate(affix_lists):
            self._equal_to.setdefault(affixes, []).append(index)
            for start in range(len(affixes) + 1):
                self._ending_in.setdefault(affixes[start:], []).append(index)

    def groups(self, affixes: Affixes) -> list[list[int]]:
        """The lists that end in `affixes`, and those that `affixes` ends in."""
        shorter = [self._equal_to.get(affixes[start:], []) for start in range(1, len(affixes) + 1)]
        return [self._ending_in.get(affixes, []), *shorter]


def _fits(candidate: Resource, referrer: Resource, *, allow_empty: bool) -> bool:
    return _same_tail(candidate.prefixes, referrer.prefixes, allow_empty) and _same_tail(
        candidate.suffixes, referrer.suffixes, allow_empty
    )


def _same_tail(left: Affixes, right: Affixes, allow_empty: bool) -> bool:
    if not left or not right:
        return allow_empty or left == right
    shared = min(len(left), len(right))
    return left[-shared:] == right[-shared:]
