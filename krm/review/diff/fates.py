"""Ask the appliers what becomes of an object that is no longer rendered, and what goes with its unit."""

from collections import Counter
from typing import NamedTuple

from krm.gitops.core.applier import applier_of
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.units import Unit, unit_key
from krm.kyaml.edit.comparing import same
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource
from krm.review.diff.losses import loss_of
from krm.review.diff.sides import Side, is_known
from krm.review.styles import counted


class Removal(NamedTuple):
    is_deleted: bool
    reason: str
    decided_by: Unit | None
    """The nearest unit above the object that is still there, and acts when it is next reconciled."""


def removal_of(resource: Resource, owner: Unit, new: Side) -> Removal | None:
    """Return what happens to an object that `owner`, of the old side, rendered. None means unknown."""
    if successor := new.counterpart(owner):
        if not is_known(successor):
            return None
        if successor.destination != owner.destination:
            return Removal(False, "it stays in the former cluster", successor)
        return Removal(*applier_of(successor).fate_on_removal(resource), successor)
    if not new.units and owner.renderer.context.is_whole_cluster and _syncs_its_folder(owner.root):
        return Removal(False, "the cluster's folder is gone, so its sync fails", None)
    decided_by = None
    if owner.parent:
        of_owner = removal_of(owner.declaration, owner.parent, new)
        if of_owner is None or not of_owner.is_deleted:
            return of_owner and of_owner._replace(reason=f"{owner} is left too")
        decided_by = of_owner.decided_by
    return Removal(*applier_of(owner).fate_on_deletion(resource), decided_by)


def _syncs_its_folder(root: Unit) -> bool:
    """Return whether a root is assumed or applies itself, so that no other unit and no person deletes it."""
    return root.declaration.at.source is None or root.key in map(Key.of, root.resources or ())


def declared_unit(declaration: Resource, owner: Unit, side: Side) -> Unit:
    """Return the unit of a declaration, or one without resources if the side has not rendered it."""
    unit = side.units.get(unit_key(declaration, owner))
    if unit and same(unit.declaration.body, declaration.body):
        return unit
    return Unit(renderer=owner.renderer.context.renderer_for(declaration), declaration=declaration)


def loss_of_unit(declaration: Resource, owner: Unit, old: Side, new: Side) -> str:
    """Describe what the controller deletes along with the declaration of a unit."""
    if not unit_kind(declaration):
        return ""
    unit = declared_unit(declaration, owner, old)
    if not unit.is_complete:
        fate = applier_of(unit).fate_of_unseen()
        return (
            f"may delete everything that it applied{f' ({fate.reason})' * bool(fate.reason)}"
            * fate.is_deleted
        )
    lost = [one for each in old.unit_and_descendants(unit) for one in _lost_by(each, new)]
    if not lost or _only_repeats_dangers(unit, old, new):
        return ""
    grave = Counter(resource.kind for resource in lost if loss_of(resource))
    among = ", ".join(counted(number, kind) for kind, number in sorted(grave.items()))
    return f"takes {counted(len(lost), 'object')} with it" + (f", including {among}" if among else "")


def _lost_by(unit: Unit, new: Side) -> list[Resource]:
    gone = (each for each in unit.resources or () if not new.renders(each, unit))
    return [each for each in gone if (removal := removal_of(each, unit, new)) and removal.is_deleted]


def _only_repeats_dangers(unit: Unit, old: Side, new: Side) -> bool:
    """Return whether a unit takes along only what leads to a danger of its own, and sources."""

    def has_danger(resource: Resource) -> bool:
        if not unit_kind(resource):
            return bool(loss_of(resource))
        child = declared_unit(resource, unit, old)
        if not child.is_complete:
            return applier_of(child).fate_of_unseen().is_deleted
        return bool(_lost_by(child, new))

    is_source = applier_of(unit).is_source
    lost = [each for each in _lost_by(unit, new) if not (is_source(each) or Key.of(each) == unit.key)]
    return bool(lost) and all(map(has_danger, lost))
