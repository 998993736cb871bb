"""Render one cluster in both trees, building nothing twice that cannot differ."""

from collections.abc import Iterator
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.walk import RenderedCluster, Walk
from krm.model.cluster.keys import Key
from krm.review.diff.trees import Trees

Walks = tuple[Walk | None, Walk | None]


class BothSides(NamedTuple):
    old: RenderedCluster | None
    new: RenderedCluster | None
    alike: set[Key]
    """The slow units that were left unrendered, since both sides would render the same."""
    walks: Walks


class SideFailed(Exception):
    def __init__(self, error: InputError, is_new: bool) -> None:
        self.error = error
        self.is_new = is_new


def walk_both(old: Walk | None, new: Walk | None, trees: Trees) -> BothSides:
    """Run the walks, or raise SideFailed."""
    expanded: set[Key] = set()

    def run(walk: Walk | None) -> RenderedCluster | None:
        try:
            return walk.run(expanded.__contains__) if walk else None
        except InputError as error:
            raise SideFailed(error, walk is new) from None

    while True:
        after = run(new)
        if old and new and trees.can_share_units:
            old.take_over(new, trees.changed)
        before = run(old)
        postponed = {key for walk in (old, new) if walk for key in walk.postponed}
        alike = set(_alike(old, new)) if old and new else set()
        if postponed <= alike:
            return BothSides(before, after, alike, (old, new))
        expanded |= postponed - alike


def _alike(old: Walk, new: Walk) -> Iterator[Key]:
    for key in old.postponed.keys() & new.postponed.keys():
        before, after = (_fingerprint(walk, key) for walk in (old, new))
        if before is not None and before == after:
            yield key


def _fingerprint(walk: Walk, key: Key) -> object:
    request = walk.postponed[key]
    try:
        return walk.context.renderer_for(request.declaration).fingerprint(request)
    except InputError:  # for its rendering to report
        return None
