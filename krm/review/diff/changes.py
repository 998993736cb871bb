"""Pair the resources of two renderings, and say what applying the second would do to a cluster."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from krm.kyaml.edit.comparing import same
from krm.names.content_hash import HASH_PATTERN
from krm.resources.resource import Resource
from krm.review.diff.consequences import changed_immutable_fields, loss_on_deletion

Action = Literal["deleted", "changed", "added"]
_HASHED_NAME = re.compile(f"(.+)-{HASH_PATTERN}")
# Kinds that left the group `extensions` and are the same objects in their new one.
_MOVED_KINDS = {
    **dict.fromkeys(("DaemonSet", "Deployment", "ReplicaSet"), "apps"),
    **dict.fromkeys(("Ingress", "NetworkPolicy"), "networking.k8s.io"),
    "PodSecurityPolicy": "policy",
}


class Identity(NamedTuple):
    """What makes two manifests the same object in a cluster. The version is not part of it."""

    kind: str
    namespace: str
    name: str
    group: str


class Change(NamedTuple):
    action: Action
    resource: Resource
    """As it will be; for a deletion, as it was."""
    old: Resource | None = None
    """For a changed resource, as it was."""
    alerts: tuple[str, ...] = ()


def compare(old: Iterable[Resource], new: Iterable[Resource]) -> list[Change]:
    """Deletions, then changes, then additions; within each, those with an alert lead."""
    before, after = _by_identity(old), _by_identity(new)
    for gone, arrived in _rehashed(before.keys() - after.keys(), after.keys() - before.keys()):
        before[arrived] = before.pop(gone)
    changes: list[Change] = []
    for identity in sorted(before.keys() | after.keys()):
        if identity not in after:
            resource = before[identity][0]
            changes.append(Change("deleted", resource, alerts=loss_on_deletion(resource)))
        elif identity not in before:
            changes += (Change("added", resource) for resource in after[identity])
        else:
            changes += _edits(before[identity], after[identity])
    order = ("deleted", "changed", "added")
    return sorted(changes, key=lambda change: (order.index(change.action), not change.alerts))


def _by_identity(resources: Iterable[Resource]) -> dict[Identity, list[Resource]]:
    """One object can be rendered twice: in two versions, or by two Flux Kustomizations."""
    found: dict[Identity, list[Resource]] = {}
    for resource in resources:
        namespace = "" if resource.cluster_scoped or resource.namespace == "default" else resource.namespace
        group = _MOVED_KINDS.get(resource.kind, "") if resource.group == "extensions" else ""
        identity = Identity(resource.kind, namespace, resource.name, group or resource.group)
        found.setdefault(identity, []).append(resource)
    return found


def _rehashed(gone: set[Identity], arrived: set[Identity]) -> Iterator[tuple[Identity, Identity]]:
    candidates = _by_stem(arrived)
    for stem, identities in _by_stem(gone).items():
        yield from zip(identities, candidates.get(stem, ()), strict=False)


def _by_stem(identities: set[Identity]) -> dict[Identity, list[Identity]]:
    stems: dict[Identity, list[Identity]] = {}
    for identity in sorted(identities):
        # A volume or a workload whose name merely looks hashed is really deleted.
        if identity.kind.endswith(("ConfigMap", "Secret")) and (
            match := _HASHED_NAME.fullmatch(identity.name)
        ):
            stems.setdefault(identity._replace(name=match[1]), []).append(identity)
    return stems


def _edits(before: list[Resource], after: list[Resource]) -> Iterator[Change]:
    gone = [old for old in before if not any(same(old.body, new.body) for new in after)]
    arrived = [new for new in after if not any(same(old.body, new.body) for old in before)]
    for index in range(max(len(gone), len(arrived))):
        old = gone[index] if index < len(gone) else before[-1]
        new = arrived[index] if index < len(arrived) else after[-1]
        fields = changed_immutable_fields(old, new) if old.name == new.name else ()
        yield Change("changed", new, old, tuple(f"{field} is immutable" for field in fields))
