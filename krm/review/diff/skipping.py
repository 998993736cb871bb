"""Ask the appliers which changes in git do not reach the cluster."""

from collections.abc import Iterator, Sequence

from krm.gitops.core.applier import IgnoredField, applier_of
from krm.gitops.core.field_patterns import with_old_values
from krm.gitops.core.units import Unit
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import Map


def why_source_is_stale(old: Unit | None, new: Unit) -> str:
    """Return why no change to a unit's objects is applied, or nothing."""
    stale = applier_of(new).stale_source(old) if old else None
    return stale.reason if stale and stale.is_whole_change else ""


def caveats(old: Unit | None, new: Unit) -> Iterator[str]:
    """Yield what delays a change to a unit's objects, or may keep a part of it from the cluster."""
    if old and (stale := applier_of(new).stale_source(old)) and not stale.is_whole_change:
        yield f"only as far as the values cause it: {stale.reason}"
    while not new.is_suspended:
        if not (old and old.parent and new.parent) or same(old.declaration.body, new.declaration.body):
            return
        if reason := applier_of(new.parent).why_not_updated(new.declaration):
            yield f"not as far as the change to {new} causes it, which is not applied: {reason}"
            return
        old, new = old.parent, new.parent
    yield f"not until {new} is resumed"


def without_changes_to(fields: Sequence[IgnoredField], old: Map, new: Map) -> tuple[Map, str]:
    """Return the new body with the old values of the fields, and the reason if any of them had changed."""
    reason = ""
    for field in fields:
        if (restored := with_old_values(old, new, field.pattern)) != new and type(restored) is dict:
            new, reason = restored, field.reason
    return new, reason
