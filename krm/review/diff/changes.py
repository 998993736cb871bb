"""Pair the objects of a cluster's two sides, and say what the controllers will do with each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from krm.gitops.core.applier import applier_of
from krm.gitops.core.kinds import declares_release
from krm.gitops.core.units import Unit
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import Map, dig, to_json_data
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import made_secrets
from krm.model.cluster.pods import pod_template
from krm.model.names.content_hash import HASH_PATTERN
from krm.model.resources.resource import Resource
from krm.review.diff.dangers import (
    declaration_dangers,
    moving_dangers,
    sync_dangers,
    unit_dangers,
    update_dangers,
)
from krm.review.diff.fates import Removal, loss_of_unit, removal_of
from krm.review.diff.losses import loss_of
from krm.review.diff.reporting.report import Action, Change, Identity
from krm.review.diff.sides import Address, Owned, Side, label_of, pairing_key
from krm.review.diff.skipping import Update, applied_update, caveats, why_frozen, why_held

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
    pairs: list[tuple[Owned, Owned]] = []
    for address, after in new.objects.items():
        if address not in before:
            changes += (_added(each, old, new) for each in after if not old.is_blind_to(each.unit))
        elif [each.resource for each in before[address]] != [each.resource for each in after]:  # else shared
            pairs += _pairs(before[address], after, old, new)
    edits = [(pair, raw) for pair in pairs if (raw := _edited(*pair, old, new))]
    # A change that starts no sync by itself is applied along with one that does.
    rolled_out = (raw.change for raw in (*changes, *(raw for _, raw in edits)))
    syncing = {each.unit for each in rolled_out if each.action not in ("left", "skipped")}
    for pair, raw in edits:
        may_ride_along = raw.change.action == "skipped" and raw.change.unit in syncing
        changes.append((may_ride_along and _edited(*pair, old, new, is_syncing=True)) or raw)
    return sorted(_with_hidden_dangers(changes, syncing, old, new), key=lambda each: each.change.object)


def _with_hidden_dangers(
    changes: list[RawChange], syncing: set[str], old: Side, new: Side
) -> list[RawChange]:
    """Add the dangers of objects whose manifests may not have changed at all."""
    places = {(raw.change.object, raw.change.unit): index for index, raw in enumerate(changes)}
    moving = set()
    for unit in new.units.values():
        if not (former := old.counterpart(unit)):
            continue
        if alerts := unit_dangers(former, unit):
            change = _change("changed", unit.declaration, unit.parent or unit, alerts)
            if not any(change.object == identity for identity, _ in places):
                changes.append(RawChange(change))
            if former.destination != unit.destination:
                moving.add(change.object)
        for resource, alert in sync_dangers(applier_of(unit)) if label_of(unit) in syncing else ():
            change = _change("changed", resource, unit, [alert])
            if (index := places.get((change.object, change.unit))) is None:
                changes.append(RawChange(change))
            elif (raw := changes[index]).change.action == "changed":
                changes[index] = raw._replace(change=raw.change._replace(alerts=(*raw.change.alerts, alert)))
    return [
        raw._replace(change=raw.change._replace(changes_cluster=True)) if raw.change.object in moving else raw
        for raw in changes
    ]


def _added(owned: Owned, old: Side, new: Side) -> RawChange:
    resource, unit = owned
    applier, former = applier_of(unit), old.counterpart(unit)
    reason = applier.why_not_added(resource) if former else applier.why_never_applied(resource)
    reason = reason or why_held(owned, old, new)
    notes = [reason] if reason else list(caveats(former, unit, new))
    change = _change("skipped" if reason else "added", resource, unit, notes=notes)
    return RawChange(change._replace(has_caveat=any(notes)), new=to_json_data(resource.body))


def _change(
    action: Action, resource: Resource, unit: Unit, alerts: Iterable[str] = (), notes: Iterable[str] = ()
) -> Change:
    if unit.destination:
        notes = (*notes, f"on {unit.destination}")
    texts = tuple(filter(None, alerts)), tuple(filter(None, notes))
    return Change(action, _identity(resource, unit), (), *texts, unit=label_of(unit))


def _identity(resource: Resource, unit: Unit) -> Identity:
    return Address.of(resource, unit).identity._replace(namespace=resource.namespace)


def _declarations_above(unit: Unit) -> Iterator[Owned]:
    while unit.parent:
        yield Owned(unit.declaration, unit.parent)
        unit = unit.parent


def _removals(gone: Sequence[Owned], old: Side, new: Side) -> Iterator[RawChange]:
    known = [(each, removal) for each in gone if (removal := _removal_of(each, old, new))]
    containers = {_as_container(*each): each for each, removal in known if removal.is_deleted}
    for (resource, unit), (is_deleted, reason, decided_by) in known:
        takers = []
        for container, description in _containers_of(resource, unit):
            if not is_deleted and container in containers:
                is_deleted, reason = True, f"with its {description}, although {reason}"
                takers.append(containers[container])
        if is_deleted:
            remaining = (each.resource for same in new.objects.values() for each in same)
            alerts = loss_of(resource, remaining), loss_of_unit(resource, unit, old, new)
            delays = caveats(old.counterpart(decided_by), decided_by, new) if decided_by else ()
            change = _change("deleted", resource, unit, alerts, [reason, *delays])
        else:
            change = _change("left", resource, unit, notes=[reason])
        owners = tuple(_identity(*each) for each in (*takers, *_declarations_above(unit)))
        is_selectable = resource.kind == "Service" or pod_template(resource) is not None
        change = change._replace(
            goes_with=owners, provides=_provided_by(resource), is_selectable=is_selectable
        )
        yield RawChange(change, old=to_json_data(resource.body))


def _provided_by(resource: Resource) -> tuple[str, ...]:
    """Return an object and the Secret that it makes as findings name them: some leave out the namespace."""
    keys = Key.of(resource), *made_secrets([resource])
    names = (str(each) for key in keys for each in (key, key._replace(namespace="")))
    # A Service is also missed by its address, and a chart mostly names its Service after the release.
    is_addressed = resource.kind == "Service" or declares_release(resource)
    return *names, *[f"{resource.name}.{resource.namespace}"] * is_addressed


def _removal_of(owned: Owned, old: Side, new: Side) -> Removal | None:
    removal = removal_of(*owned, new)
    if removal and removal.decided_by and (reason := why_frozen(removal.decided_by, old, new)):
        return removal._replace(is_deleted=False, reason=reason)
    return removal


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


def _edited(before: Owned, after: Owned, old: Side, new: Side, is_syncing: bool = False) -> RawChange | None:
    resource, unit = after
    is_moved = pairing_key(before.unit) != pairing_key(unit)
    owner_keys = (*before.unit.renderer.owner_keys, *unit.renderer.owner_keys) if is_moved else ()
    old_body, written = (_without(to_json_data(each.resource.body), owner_keys) for each in (before, after))
    is_same = is_same_data(old_body, written)
    if is_same and not is_moved:
        return None
    if not is_moved and (reason := applier_of(unit).why_dropped(before.resource, resource)):
        notes = [reason, *caveats(before.unit, unit, new)]
        return RawChange(_change("deleted", resource, unit, [loss_of(resource)], notes), old=old_body)
    held_by = why_held(after, old, new)
    if is_moved:
        update = Update(written, held_by, is_skipped=bool(held_by), is_deferred=True)
    else:
        update = applied_update(before, after, old_body, written, held_by, is_syncing)
    alerts: list[str] = []
    notes = ["new name hash"]
    if before.resource.name == resource.name:
        applied = resource if update.body is written else Resource(update.body)
        alerts, notes = update_dangers(before.resource, applied, applier_of(unit), new)
        alerts += declaration_dangers(before, after, old, new)
    if is_moved:
        alerts += moving_dangers(before, new, is_taken_over=not held_by)
    if update.is_skipped:
        # No later diff shows a change that only waits, so its dangers belong here.
        change = _change("skipped", resource, unit, alerts if update.is_deferred else (), [update.reason])
        return RawChange(change) if is_same else RawChange(change, old_body, written)
    if update.reason:
        notes.append(f"other fields change in git only: {update.reason}")
    if is_moved:
        is_shared = any(each.unit is new.counterpart(before.unit) for each in new.objects[Address.of(*after)])
        notes.append(
            f"{'shared with' if is_shared else 'moved from'} {label_of(before.unit) or 'the folder'}"
        )
    doubts = [update.doubt, *caveats(None if is_moved else before.unit, unit, new)]
    change = _change("moved" if is_same else "changed", resource, unit, alerts, notes + doubts)
    change = change._replace(has_caveat=any(doubts))
    return RawChange(change) if is_same else RawChange(change, old_body, update.body)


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
