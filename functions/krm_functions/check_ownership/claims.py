"""Report a host and path, an address, a node port or a release's name that two objects take."""

from collections.abc import Hashable

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Claim, Cluster, Key, claims_of, dig, references_of


def check_claims(cluster: Cluster, items: ResourceList) -> None:
    holders: dict[Hashable, tuple[Resource, Claim]] = {}
    rendered = {unit.declaration for unit in cluster.units if unit.resources}
    for resource in (each for each in cluster.resources if each not in rendered):
        rivals = set()
        for claim in claims_of(resource):
            unit = cluster.owners.get(resource) if "${" in claim.what else None  # each has its own variables
            holder, earlier = holders.setdefault((*claim[:3], unit), (resource, claim))
            is_shared = claim.sharing_key and claim.sharing_key == earlier.sharing_key
            is_same = holder.current == resource.current
            if not (is_same or is_shared or holder in rivals):
                rivals.add(holder)
                message = f"{resource} takes {claim.what}, which {holder} has too"
                fewer, more = sorted(map(_backends, (resource, holder)), key=len)
                items.warn(
                    claim.code,
                    message,
                    help="only one of them gets it",
                    resource=resource,
                    field=claim.field,
                    is_suspicion=bool(fewer) and fewer <= more,  # either one will do
                )


def _backends(route: Resource) -> set[tuple[Key, str]]:
    found = (each for each in references_of(route) if each.target.kind == "Service")
    return {(each.target, str(dig(each.entry, "port"))) for each in found}
