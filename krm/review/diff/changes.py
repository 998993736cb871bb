"""Pair the objects of a cluster's two sides, and say what the controllers will do with each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.units import Unit
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import Map, dig, to_json_data
from krm.model.names.content_hash import HASH_PATTERN
from krm.model.resources.resource import Resource
from krm.review.diff.fates import loss_of, loss_of_unit, removal_of
from krm.review.diff.immutable import refused_changes
from krm.review.diff.reporting.report import Action, Change
from krm.review.diff.sides import Address, Owned, Side, label_of, pairing_key

_HASHED_NAME = re.compile(f"(.+)-{HASH_PATTERN}")


class RawChange(NamedTuple):
    """A change that is not yet masked, with the bodies from which its edits are to be found."""

    change: Change
    old: Map | None = None
    new: Map | None = None


def compare(old: Side, new: Side) -> list[RawChange]:
    """Return the changes in the order of kind, namespace and name."""
    before = dict(old.objects)
    for gone, arrived in _rehashed(before.keys() - new.objects.keys(), new.objects.keys() - before.keys()):
        before[arrived] = before.pop(gone)
    changes = list(_removals([before[each][0] for each in before if each not in new.objects], old, new))
    for address, after in new.objects.items():
        if address in before:
            changes += filter(
                None, (_edited(*pair, new) for pair in _pairs(before[address], after, old, new))
            )
            continue
        for resource, unit in after:
            if not old.is_blind_to(unit):
                change = _change("added", resource, unit, notes=_waiting_for(unit))
                changes.append(RawChange(change, new=to_json_data(resource.body)))
    return sorted(changes, key=lambda each: each.change.object)


def _change(
    action: Action, resource: Resource, unit: Unit, alerts: Iterable[str] = (), notes: Iterable[str] = ()
) -> Change:
    identity = Address.of(resource, unit).identity._replace(namespace=resource.namespace)
    if unit.destination:
        notes = (*notes, f"on {unit.destination}")
    texts = tuple(filter(None, alerts)), tuple(filter(None, notes))
    return Change(action, identity, (), *texts, unit=label_of(unit))


def _waiting_for(unit: Unit | None) -> list[str]:
    return [f"not until {unit} is resumed"] if unit and unit.is_suspended else []


def _suspended_above(old: Unit, new: Unit) -> Unit | None:
    """Return the unit if it is suspended, or else the suspended one that holds back its new declaration."""
    if new.is_suspended:
        return new
    if not (old.parent and new.parent) or same(old.declaration.body, new.declaration.body):
        return None
    return _suspended_above(old.parent, new.parent)


def _removals(gone: Sequence[Owned], old: Side, new: Side) -> Iterator[RawChange]:
    known = [(each, removal) for each in gone if (removal := removal_of(*each, new))]
    containers = {_as_container(*each) for each, removal in known if removal.is_deleted}
    for (resource, unit), (is_deleted, reason, decided_by) in known:
        for container, description in _containers_of(resource, unit):
            if not is_deleted and container in containers:
                is_deleted, reason = True, f"with its {description}, although {reason}"
        if is_deleted:
            alerts = loss_of(resource), loss_of_unit(resource, unit, old, new)
            change = _change("deleted", resource, unit, alerts, [reason, *_waiting_for(decided_by)])
            yield RawChange(change, old=to_json_data(resource.body))
        else:
            yield RawChange(_change("left", resource, unit, notes=[reason]), old=to_json_data(resource.body))


def _as_container(resource: Resource, unit: Unit) -> tuple[str, ...]:
    """Return what the objects share that the API server deletes along with this one."""
    if (resource.group, resource.kind) == ("", "Namespace"):
        return unit.destination, resource.name
    if (resource.group, resource.kind) == ("apiextensions.k8s.io", "CustomResourceDefinition"):
        spec = resource.body.get("spec")
        return unit.destination, str(dig(spec, "group")), str(dig(spec, "names", "kind"))
    return ()


def _containers_of(resource: Resource, unit: Unit) -> Iterator[tuple[tuple[str, ...], str]]:
    yield (unit.destination, resource.group, resource.kind), "definition"
    if not resource.cluster_scoped:
        yield (unit.destination, resource.namespace), "namespace"


def _rehashed(gone: set[Address], arrived: set[Address]) -> Iterator[tuple[Address, Address]]:
    """Yield the old and new address of each generated object whose name has a new hash."""
    candidates = _by_stem(arrived)
    for stem, addresses in _by_stem(gone).items():
        yield from zip(addresses, candidates.get(stem, ()), strict=False)


def _by_stem(addresses: set[Address]) -> dict[Address, list[Address]]:
    stems: dict[Address, list[Address]] = {}
    for address in sorted(addresses):
        identity = address.identity
        # A volume or a workload whose name merely looks hashed is really deleted.
        if identity.kind.endswith(("ConfigMap", "Secret")) and (
            match := _HASHED_NAME.fullmatch(identity.name)
        ):
            stems.setdefault(address._replace(identity=identity._replace(name=match[1])), []).append(address)
    return stems


def _pairs(before: list[Owned], after: list[Owned], old: Side, new: Side) -> Iterator[tuple[Owned, Owned]]:
    """Yield the renderings of one object that may differ. Among several, a unit's own are paired."""
    gone = [one for one in before if not any(_is_unchanged(one, other) for other in after)]
    arrived = [other for other in after if not any(_is_unchanged(one, other) for one in before)]
    if len(before) > 1 or len(after) > 1:
        gone = [one for one in gone if not new.is_blind_to(one.unit)]
        arrived = [other for other in arrived if not old.is_blind_to(other.unit)]
    for other in arrived:
        own = [one for one in gone if pairing_key(one.unit) == pairing_key(other.unit)]
        one = (own or gone or before)[0]
        if one in gone:
            gone.remove(one)
        yield one, other
    yield from ((one, after[-1]) for one in gone)


def _is_unchanged(old: Owned, new: Owned) -> bool:
    is_same_body = old.resource is new.resource or same(old.resource.body, new.resource.body)
    return is_same_body and pairing_key(old.unit) == pairing_key(new.unit)


def _edited(before: Owned, after: Owned, new: Side) -> RawChange | None:
    resource, unit = after
    is_moved = pairing_key(before.unit) != pairing_key(unit)
    owner_keys = (*before.unit.renderer.owner_keys, *unit.renderer.owner_keys) if is_moved else ()
    bodies = [_without(to_json_data(each.resource.body), owner_keys) for each in (before, after)]
    is_same = is_same_data(*bodies)
    if is_same and not is_moved:
        return None
    alerts, notes = _consequences(before.resource, resource, unit)
    if is_moved:
        alerts += _risk_of_moving(before, new)
        is_shared = any(each.unit is new.counterpart(before.unit) for each in new.objects[Address.of(*after)])
        notes.append(
            f"{'shared with' if is_shared else 'moved from'} {label_of(before.unit) or 'the folder'}"
        )
    notes += _waiting_for(_suspended_above(before.unit, unit))
    change = _change("moved" if is_same else "changed", resource, unit, alerts, notes)
    return RawChange(change) if is_same else RawChange(change, *bodies)


def is_same_data(old: object, new: object) -> bool:
    """Return whether two pieces of JSON print alike: 1 as 1.0 does, but not as true."""
    if type(old) is dict and type(new) is dict:
        return old.keys() == new.keys() and all(is_same_data(value, new[key]) for key, value in old.items())
    if type(old) is list and type(new) is list:
        return len(old) == len(new) and all(map(is_same_data, old, new))
    return old == new and isinstance(old, bool) == isinstance(new, bool)


def _without(body: Map, keys: Sequence[str]) -> Map:
    """Remove labels and annotations from a body, and return it."""
    if keys:
        for field in ("labels", "annotations"):
            if type(pairs := dig(body, "metadata", field)) is dict:
                body["metadata"][field] = {key: value for key, value in pairs.items() if key not in keys}
                if not body["metadata"][field]:
                    del body["metadata"][field]
    return body


def _consequences(old: Resource, new: Resource, unit: Unit) -> tuple[list[str], list[str]]:
    """Return the alerts and the notes for an object's new content."""
    if old.name != new.name:
        return [], ["new name hash"]
    alerts = refused_changes(old, new)
    notes: list[str] = []
    if alerts and unit.renderer.recreates(unit, new):
        recreation = f"deleted and made again, since {' and '.join(alerts)}"
        loss = loss_of(new)
        alerts, notes = ([f"{recreation}; {loss}"], []) if loss else ([], [recreation])
    if unit_kind(new):
        alerts += unit.renderer.context.renderer_for(new).dangers(old, new)
    return alerts, notes


def _risk_of_moving(before: Owned, new: Side) -> list[str]:
    """Return an alert if the former owner may delete data before the new one has claimed it."""
    resource, unit = before
    successor = new.counterpart(unit)
    if any(each.unit is successor for each in new.objects.get(Address.of(*before), ())):
        return []
    loss = loss_of(resource) or (unit_kind(resource) and "may delete everything that it applied")
    removal = removal_of(resource, unit, new)
    if not (loss and removal and removal.is_deleted):
        return []
    return [f"if its former owner is reconciled first, that {loss}"]
