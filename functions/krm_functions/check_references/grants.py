"""Report the Gateway API references into another namespace that no ReferenceGrant there permits."""

from collections import defaultdict
from collections.abc import Sequence

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Key, Reference, maps_at, text_at

from .evidence import Evidence

_GROUP = "gateway.networking.k8s.io"
_GUARDED_FIELDS = {"backendRefs", "backendRef", "certificateRefs"}


def check_grants(references: Sequence[Reference], evidence: Evidence, items: ResourceList) -> None:
    grants: dict[str, list[Resource]] = defaultdict(list)
    for grant in evidence.cluster.of_kind("ReferenceGrant"):
        grants[grant.namespace].append(grant)
    if "" in grants or not evidence.is_complete:
        return
    for owner, field, target, _, _ in (each for each in references if each.owner.group == _GROUP):
        spaces = owner.namespace, target.namespace
        if _GUARDED_FIELDS.isdisjoint(field) or not all(spaces) or "$" in "".join(spaces):
            continue
        if {text_at(each, "kind") for each in maps_at(owner.body, "spec", "parentRefs")} == {"Service"}:
            continue  # a route of a mesh binds only its own namespace's clients
        near = grants[target.namespace]
        if owner.namespace == target.namespace or any(_permits(each, owner, target) for each in near):
            continue
        producers = evidence.producers.in_namespace(target.namespace)
        if any(each.is_unit or "referencegrant" in each.text.lower() for each in producers):
            continue
        items.warn(
            "grant-missing",
            f"{owner} names the {target.kind} {target.full_name}, and no ReferenceGrant there permits that",
            help=f'add one in "{target.namespace}", from the {owner.kind}s of "{owner.namespace}"',
            resource=owner,
            field=field,
            cause=" ".join(spaces),
            is_suspicion=not near and bool(evidence.producers.units),
        )


def _permits(grant: Resource, owner: Resource, target: Key) -> bool:
    kind, _, name = target
    sources, targets = (maps_at(grant.body, "spec", side) for side in ("from", "to"))
    is_source = any(
        (text_at(each, "group"), text_at(each, "kind")) == (_GROUP, owner.kind)
        and _may_be(text_at(each, "namespace"), owner.namespace)
        for each in sources
    )
    return is_source and any(
        text_at(each, "kind") == kind and _may_be(text_at(each, "name") or name, name) for each in targets
    )


def _may_be(written: str, name: str) -> bool:
    return written == name or "$" in written + name
