"""Gather equal changes, so that one which reaches many objects or clusters is shown once."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from krm.review.diff.edits import Edit, agreeing_length
from krm.review.diff.reporting.report import ACTIONS, Action, Change, Identity

# An edit that this many objects share is taken out of their diffs and shown by itself.
_WIDESPREAD = 3
_CHART_LABELS = ("helm.sh/chart", "chart")
_VERSION_LABELS = (*_CHART_LABELS, "app.kubernetes.io/version")
_WORDS = re.compile(r"[^\W_]+|.")
_CONTAINER_NAME = re.compile(r"(?<=ontainers)\[name=[^]]*\]")
_DISTINCTIVE_LENGTH = 4


class Replacement(NamedTuple):
    old: str
    new: str


class Group(NamedTuple):
    members: list[Change]
    """Each holds only those of its edits that this group stands for."""
    replacement: Replacement | None = None
    """If set, the members' lines differ, but in each this text gives way to that."""
    is_version_labels: bool = False
    """Whether the edits only carry a chart's new version into labels."""

    @property
    def action(self) -> Action:
        return self.members[0].action

    @property
    def objects(self) -> list[Identity]:
        return sorted({member.object for member in self.members})


def group_changes(changes: Sequence[Change]) -> list[Group]:
    """Return the groups in the order to read them: deletions first, and in each action those with alerts."""
    edited = [change for change in changes if change.action == "changed" and change.edits]
    others = [change for change in changes if change.action != "changed" or not change.edits]
    groups = [Group(members) for members in _partition((_whole_signature(each), each) for each in others)]
    groups += _take_version_labels(edited)
    groups += _take_replacements(edited)
    groups += _take_widespread_edits(edited)
    groups += _by_object(edited)
    return sorted(groups, key=_reading_order)


def _reading_order(group: Group) -> tuple[int, bool, list[str], bool, list[Identity]]:
    has_alert = any(member.alerts for member in group.members)
    units = sorted({member.unit for member in group.members})
    return ACTIONS.index(group.action), not has_alert, units, group.is_version_labels, group.objects


def _partition(pairs: Iterable[tuple[Hashable, Change]]) -> list[list[Change]]:
    parts = defaultdict(list)
    for key, change in pairs:
        parts[key].append(change)
    return list(parts.values())


def _whole_signature(change: Change) -> Hashable:
    if change.action in ("left", "moved"):  # these have no lines, so one list serves all with one cause
        return change.action, change.unit, change.notes, change.alerts
    lines = change.edits if change.action in ("added", "skipped") else ()
    return change.action, change.object, change.notes, change.alerts, lines


def _signature(edit: Edit) -> Hashable:
    """Return what equal edits share, whatever their context and the name of their container."""
    return _CONTAINER_NAME.sub("", edit.parent), edit.removed, edit.added


def _take(changes: list[Change], keys: dict[int, list[Hashable]]) -> dict[Hashable, list[Change]]:
    """Move edits out of `changes`. By a change's index, `keys` says where each edit goes; None stays."""
    taken = defaultdict(list)
    for index, destinations in keys.items():
        change = changes[index]
        edits = defaultdict(list)
        for key, edit in zip(destinations, change.edits, strict=True):
            edits[key].append(edit)
        changes[index] = change._replace(edits=tuple(edits.pop(None, ())))
        for key, part in edits.items():
            taken[key].append(change._replace(edits=tuple(part)))
    return taken


def _take_version_labels(changes: list[Change]) -> Iterator[Group]:
    keys: dict[int, list[Hashable]] = {}
    for index, change in enumerate(changes):
        labels = [edit for edit in change.edits if edit.parent.endswith("labels")]
        if any(edit.key in _CHART_LABELS for edit in labels):
            folded = [edit for edit in labels if edit.key in _VERSION_LABELS]
            keys[index] = [change.unit if edit in folded else None for edit in change.edits]
    # Releases that take the same step of the same chart share a line.
    releases = _take(changes, keys).values()
    steps = [(_chart_steps(release), release) for release in releases]
    for members in _partition((step, member) for step, release in steps for member in release):
        yield Group(members, is_version_labels=True)


def _chart_steps(members: Iterable[Change]) -> Hashable:
    edits = (edit for member in members for edit in member.edits if edit.key in _CHART_LABELS)
    return frozenset(tuple(map(str.strip, edit.removed + edit.added)) for edit in edits)


def _take_replacements(changes: list[Change]) -> Iterator[Group]:
    """Group the lines that a variable's new value reaches, such as every host name in a domain."""
    found = [[_replacement_in(edit) for edit in change.edits] for change in changes]
    objects, signatures = defaultdict(set), defaultdict(set)
    for change, replacements in zip(changes, found, strict=True):
        for edit, replacement in zip(change.edits, replacements, strict=True):
            objects[replacement].add(change.object)
            signatures[replacement].add(_signature(edit))
    shared = {each for each in objects if len(objects[each]) >= _WIDESPREAD and len(signatures[each]) > 1}
    keys: dict[int, list[Hashable]] = {
        index: [each if each in shared else None for each in replacements]
        for index, replacements in enumerate(found)
    }
    for members in _take(changes, keys).values():
        yield Group(members, _replacement_in(members[0].edits[0]))


def _replacement_in(edit: Edit) -> Replacement | None:
    if len(edit.removed) != len(edit.added):
        return None
    found = set(map(_replacement_between, edit.removed, edit.added))
    return found.pop() if len(found) == 1 else None


def _replacement_between(old_line: str, new_line: str) -> Replacement | None:
    """Return the words that differ, with as many before them as it takes to tell them from any number."""
    old, new = _WORDS.findall(old_line), _WORDS.findall(new_line)
    start = agreeing_length(old, new)
    kept = agreeing_length(old[start:][::-1], new[start:][::-1])
    old, new = old[: len(old) - kept], new[: len(new) - kept]
    while True:
        found = Replacement("".join(old[start:]), "".join(new[start:]))
        if " " in found.old + found.new or {"true", "false"}.intersection(found):
            return None
        is_number = found.old.isdigit() or found.new.isdigit()
        if all(found) and max(map(len, found)) >= _DISTINCTIVE_LENGTH and not is_number:
            return found
        if start == 0:
            return None
        start -= 1


def _take_widespread_edits(changes: list[Change]) -> Iterator[Group]:
    """Group the edits that many objects share. Those that reach the very same objects stay together."""
    signatures = [list(map(_signature, change.edits)) for change in changes]
    reached = _reach(signatures)
    shared = {
        signature: indexes
        for signature, indexes in reached.items()
        if len({changes[index].object for index in indexes}) >= _WIDESPREAD
    }
    keys: dict[int, list[Hashable]] = {
        index: [shared.get(signature) for signature in each] for index, each in enumerate(signatures)
    }
    yield from map(Group, _take(changes, keys).values())


def _reach(signatures: Sequence[Sequence[Hashable]]) -> dict[Hashable, frozenset[int]]:
    """Return, for each signature, the indexes of the changes that have it."""
    indexes = defaultdict(set)
    for index, each in enumerate(signatures):
        for signature in each:
            indexes[signature].add(index)
    return {signature: frozenset(found) for signature, found in indexes.items()}


def _by_object(changes: list[Change]) -> Iterator[Group]:
    """Group each object's other edits by the clusters that have them, then join objects that change alike."""
    signatures = [[(change.object, _signature(edit)) for edit in change.edits] for change in changes]
    reached = _reach(signatures)
    keys: dict[int, list[Hashable]] = {
        index: [reached[signature] for signature in each] for index, each in enumerate(signatures)
    }
    parts = _take(changes, keys).values()
    alike = ((tuple(map(_signature, part[0].edits)), member) for part in parts for member in part)
    yield from map(Group, _partition(alike))
