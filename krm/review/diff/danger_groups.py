"""Give the dangers that come from one deleted unit, one deleted Namespace or one edit the same topic."""

import os
from collections.abc import Hashable, Iterator

from krm.review.diff.reporting.report import Change, Identity
from krm.review.diff.trees import Trees
from krm.review.topics import topics_of


def with_dangers_grouped(changes: list[Change], trees: Trees) -> list[Change]:
    if not any(each.alerts for each in changes):
        return changes
    deleted = {(each.cluster, each.object) for each in changes if each.action == "deleted"}

    def holders_of(change: Change) -> list[Identity]:
        namespace = Identity("Namespace", "", change.object.namespace, "")
        holders = (*change.goes_with, namespace) if change.action == "deleted" else ()
        return [each for each in holders if (change.cluster, each) in deleted]

    # A unit that is no danger itself still ties its objects to the edit that deletes the unit.
    holders = {one for each in changes if each.alerts for one in holders_of(each)}
    topics = topics_of(
        (each.object, *holders_of(each), *_edit_behind(each, trees))
        if each.alerts or each.object in holders
        else ()
        for each in changes
    )
    return [each._replace(topic=topic) for each, topic in zip(changes, topics, strict=True)]


def _edit_behind(change: Change, trees: Trees) -> Iterator[Hashable]:
    if change.action == "moved":
        yield change.cluster, change.unit
    if change.action != "deleted":
        if change.edits:
            yield frozenset(line.strip() for edit in change.edits for line in (*edit.removed, *edit.added))
        return
    file = os.path.realpath(change.position.file) if change.position else ""
    if trees.files.read_by({file}):
        yield trees.moves.removed_with(file) or file
    else:  # the edit lies in what builds the unit
        yield change.cluster, change.unit
