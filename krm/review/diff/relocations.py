"""Join the two halves of a rename: a folder or a loose file that moves does not delete its objects."""

from collections import defaultdict
from collections.abc import Sequence

from krm.gitops.discovery.manifests import is_exhibit
from krm.model.resources.resource import Resource
from krm.review.diff.changes import RawChange, is_same_data
from krm.review.diff.entry_pairs import EntryPair
from krm.review.diff.immutable import refused_changes
from krm.review.diff.outcomes import Outcome


def with_relocations_joined(compared: Sequence[tuple[EntryPair, Outcome]]) -> list[RawChange]:
    """Return all changes."""
    by_name = {pair.name: pair for pair, _ in compared}

    def is_loose(raw: RawChange) -> bool:
        pair = by_name[raw.change.cluster]
        if (
            pair.either.is_alone
        ):  # its deployer prunes what leaves the folder, but stops if the folder is gone
            return raw.change.action == "added" or not pair.new
        return pair.either.role == "units" or (pair.either.role != "cluster" and not (pair.old and pair.new))

    changes = [raw for _, outcome in compared for raw in outcome.changes]
    arrivals = defaultdict(list)
    for index, raw in reversed(list(enumerate(changes))):
        if raw.change.action == "added" and is_loose(raw):
            arrivals[raw.change.object, raw.change.unit].append(index)
    departed = set()
    for index, raw in enumerate(changes):
        found = arrivals.get((raw.change.object, raw.change.unit))
        if not (found and raw.change.action in ("deleted", "left") and is_loose(raw)):
            continue
        origin, target = (by_name[each.change.cluster] for each in (raw, changes[found[-1]]))
        is_archived = is_exhibit(f"{target.either.name}/") and not is_exhibit(f"{origin.either.name}/")
        if origin is not target and not is_archived:  # within one pair, they differ in their destination
            arrival = found.pop()
            changes[arrival] = _relocated(raw, changes[arrival])
            departed.add(index)
    return [raw for index, raw in enumerate(changes) if index not in departed]


def _relocated(gone: RawChange, arrived: RawChange) -> RawChange:
    assert gone.old and arrived.new
    change = arrived.change._replace(notes=(*arrived.change.notes, f"was in {gone.change.cluster}"))
    if is_same_data(gone.old, arrived.new):
        return RawChange(change._replace(action="moved"))
    alerts = tuple(refused_changes(Resource(gone.old), Resource(arrived.new)))
    return RawChange(change._replace(action="changed", alerts=alerts), gone.old, arrived.new)
