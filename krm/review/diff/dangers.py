"""Find what a reviewer must know of a change: an update that is refused, or objects that are made anew."""

from collections import Counter
from collections.abc import Iterator

from krm.base.source import format_path
from krm.gitops.core.applier import Applier, applier_of
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.units import Unit
from krm.model.resources.resource import Resource
from krm.review.diff.fates import declared_unit, removal_of
from krm.review.diff.immutable import refused_by_server_side_apply, refused_changes
from krm.review.diff.losses import loss_of, losses_of_update
from krm.review.diff.sides import Address, Owned, Side
from krm.review.styles import counted

_REGENERATED = "its chart draws new random values, which this sync applies"
# Nothing notices if one of these is gone for a moment.
_HARMLESS_TO_RECREATE = ("ConfigMap", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")


def update_dangers(old: Resource, new: Resource, applier: Applier, side: Side) -> tuple[list[str], list[str]]:
    """Return the alerts and the notes for an object's new content."""
    if reason := applier.why_always_recreated(new):  # `sync_dangers` has the alert
        return [], [] if loss_of(new) else [f"deleted and made again, since {reason}"]
    refusals = refused_changes(old, new) + _refused_by_its_crd(old, new, side)
    if applier.method(new) == "server-side":
        refusals += refused_by_server_side_apply(old, new)
    if not (refusals and applier.recreates(new)):
        return refusals + losses_of_update(old, new), []
    recreation = f"deleted and made again, since {' and '.join(refusals)}"
    return ([f"{recreation}; {loss}"], []) if (loss := loss_of(new)) else ([], [recreation])


def sync_dangers(applier: Applier) -> Iterator[tuple[Resource, str]]:
    """Yield the objects that any sync of a unit harms, each with its alert."""
    yield from ((each, _REGENERATED) for each in applier.regenerated())
    for resource in filter(loss_of, applier.resources):
        if reason := applier.why_always_recreated(resource):
            yield resource, f"deleted and made again at each sync, since {reason}; {loss_of(resource)}"


def _refused_by_its_crd(old: Resource, new: Resource, side: Side) -> list[str]:
    if "." not in new.group or old.version != new.version:
        return []
    problems = side.validator.refusals_of_update(old, new)
    return [f"{format_path(each.path) or 'the change'} {each.message}" for each in problems]


def declaration_dangers(before: Owned, after: Owned, old: Side, new: Side) -> list[str]:
    """Return the alerts for a changed object, if it declares a unit."""
    if not unit_kind(after.resource):
        return []
    return unit_dangers(declared_unit(*before, old), declared_unit(*after, new))


def unit_dangers(old: Unit, new: Unit) -> list[str]:
    applier = applier_of(new)
    if not (reinstalls := applier.reinstalls(old)):
        return applier.dangers(old)
    former = applier_of(old)
    lost = Counter(r.kind for r in former.resources if loss_of(r) and former.fate_on_deletion(r).is_deleted)
    losses = [f"the uninstall deletes {counted(number, kind)}" for kind, number in sorted(lost.items())]
    return reinstalls + losses + applier.dangers(old)


def moving_dangers(before: Owned, new: Side, is_taken_over: bool) -> Iterator[str]:
    """Yield an alert if the former owner deletes the object, or may before the new one has claimed it."""
    resource, unit = before
    successor = new.counterpart(unit)
    if any(each.unit is successor for each in new.objects.get(Address.of(*before), ())):
        return
    removal = removal_of(resource, unit, new)
    if not (removal and removal.is_deleted):
        return
    if not is_taken_over:
        yield "its former owner deletes it, and the new one does not apply it"
    elif loss := loss_of(resource) or (unit_kind(resource) and "may delete everything that it applied"):
        yield f"if its former owner is reconciled first, that {loss}"
    elif successor is None and resource.kind not in _HARMLESS_TO_RECREATE:
        yield "deleted along with its former owner, and made anew"
