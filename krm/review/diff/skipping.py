"""Ask the appliers which changes in git do not reach the cluster."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from krm.gitops.core.applier import IgnoredField, applier_of
from krm.gitops.core.field_patterns import with_old_values
from krm.gitops.core.units import Unit
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import Map, to_json_data
from krm.review.applying.checking import too_large
from krm.review.diff.sides import Owned, Side, first_reported


class Update(NamedTuple):
    """What a controller makes of an object's new body."""

    body: Map
    """The new body, with the old values of the fields that the controller leaves alone."""
    reason: str = ""
    """Why all or a part of the change is not applied."""
    is_skipped: bool = False
    is_deferred: bool = False
    """Whether a later change, such as a chart's next version, will apply what is skipped now."""
    doubt: str = ""
    """Why some of the changed fields may be ignored."""


def applied_update(before: Owned, after: Owned, old: Map, new: Map, held_by: str, is_syncing: bool) -> Update:
    """Return the update of an object as its controller would apply it.

    `held_by` comes from `why_held`. `is_syncing` says that another change makes the unit sync.
    """
    resource, applier = after.resource, applier_of(after.unit)
    is_rehashed = before.resource.name != resource.name
    if reason := applier.why_not_added(resource) if is_rehashed else applier.why_not_updated(resource):
        return Update(new, reason, is_skipped=True)
    if held_by:
        return Update(new, held_by, is_skipped=True, is_deferred=True)
    fields = () if is_rehashed else applier.ignored_fields(resource)
    ignored = [each for each in fields if not each.doubt]
    body, reason = _without_changes_to([each for each in ignored if each.is_kept], old, new)
    compared, ignored_by = _without_changes_to(() if is_syncing else ignored, old, body)
    if ignored_by and compared == old:
        return Update(
            body, f"{ignored_by}, until another change starts a sync", is_skipped=True, is_deferred=True
        )
    doubts = (
        f"{each.reason} holds back changed fields if {each.doubt}"
        for each in fields
        if each.doubt and with_old_values(old, body, each.pattern) != body
    )
    return Update(body, reason, is_skipped=bool(reason) and body == old, doubt=next(doubts, ""))


def why_held(owned: Owned, old: Side, new: Side) -> str:
    """Return why no change to an object of the new side is applied for now, or nothing."""
    resource, unit = owned
    return _why_unit_is_held(unit, old, new) or first_reported(too_large(applier_of(unit), [resource]), unit)


def _why_unit_is_held(unit: Unit, old: Side, new: Side) -> str:
    if refusal := new.why_refused(unit):
        return refusal
    if not (former := old.counterpart(unit)):  # a new unit exists only once its parent has applied it
        if not unit.parent:
            return ""
        if reason := applier_of(unit.parent).why_never_applied(unit.declaration):
            return f"{unit} is not applied: {reason}"
        return _why_unit_is_held(unit.parent, old, new)
    stale = applier_of(unit).stale_source(former)
    return stale.reason if stale and stale.is_whole_change else why_frozen(unit, old, new)


def why_frozen(unit: Unit, old: Side, new: Side) -> str:
    """Return why a unit keeps its former declaration, if with that nothing changes for its objects."""
    former = old.counterpart(unit)
    update = former and _declaration_update(former, unit)
    if not (former and update and unit.parent):
        return ""
    own = f"the change to {unit} is not applied: {update.reason}" if update.is_skipped else ""
    reason = own or why_frozen(unit.parent, old, new)
    return reason if reason and new.renders_as_before(former, unit) else ""


@lru_cache(maxsize=8)  # each changed object of a unit asks
def _declaration_update(old: Unit, new: Unit) -> Update | None:
    """Return how the parent applies a unit's new declaration, or None if the declaration is unchanged."""
    if not (old.parent and new.parent) or same(old.declaration.body, new.declaration.body):
        return None
    before, after = Owned(old.declaration, old.parent), Owned(new.declaration, new.parent)
    bodies = to_json_data(old.declaration.body), to_json_data(new.declaration.body)
    return applied_update(before, after, *bodies, held_by="", is_syncing=True)


def caveats(old: Unit | None, new: Unit, side: Side) -> Iterator[str]:
    """Yield what delays a change to a unit's objects, or may keep a part of it from the cluster."""
    if refusal := side.why_refused(new):
        yield f"not yet: {refusal}"
    yield side.delay_of(new)
    if old and (stale := applier_of(new).stale_source(old)):
        extent = "not yet" if stale.is_whole_change else "only as far as the values cause it"
        yield f"{extent}: {stale.reason}"
    while not new.is_suspended:
        if not (old and old.parent and new.parent and (update := _declaration_update(old, new))):
            return
        if reason := update.reason or side.why_refused(new.parent):
            yield f"not as far as the change to {new} causes it, which is not applied: {reason}"
            return
        old, new = old.parent, new.parent
    yield f"not until {new} is resumed"


def _without_changes_to(fields: Sequence[IgnoredField], old: Map, new: Map) -> tuple[Map, str]:
    """Return the new body with the old values of the fields, and the reason if any of them had changed."""
    reason = ""
    for field in fields:
        if (restored := with_old_values(old, new, field.pattern)) != new and type(restored) is dict:
            new, reason = restored, field.reason
    return new, reason
