"""Say why a unit cannot be compared, and whether the change may have reached it."""

from krm.gitops.core.units import Unit
from krm.review.diff.trees import Trees


def reason_for(old: Unit | None, new: Unit | None, trees: Trees) -> str:
    """Return why the objects of a unit are not all known on one side or on both."""
    failed = [unit for unit in (old, new) if unit and unit.has_failed]
    if not failed and (changed := changed_unseen(old, new)):
        return f"{' and '.join(changed)} changed out of sight"
    if not failed:
        return next((unit.unknown for unit in (new, old) if unit and unit.unknown), "it was not expanded")
    error = next(result for result in failed[-1].results if result.severity == "error").masked()
    if failed[-1] is old:
        error = trees.name_of_old(error)
    sides = "both sides" if len(failed) == 2 else "the new side" if failed[0] is new else "the old side"
    return f"fails on {sides}: {error.message}"


def changed_unseen(old: Unit | None, new: Unit | None) -> list[str]:
    """Return the names of what both sides were rendered without, and that differs between them."""
    if not (old and new):
        return []
    return sorted(name for name in old.unseen.keys() & new.unseen if old.unseen[name] != new.unseen[name])
