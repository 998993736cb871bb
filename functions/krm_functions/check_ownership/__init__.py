"""Report what is claimed twice: objects, routes, addresses, ports, volumes and the number of replicas."""

from krm.sdk import ResourceList, function
from krm.sdk.cluster import Cluster, ClusterConfig

from .claims import check_claims
from .objects import check_objects
from .replicas import check_replicas
from .volumes import check_volumes


class OwnershipValidator(ClusterConfig):
    pass


@function("check-ownership", OwnershipValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: OwnershipValidator) -> None:
    cluster = Cluster(items, config.units)
    check_objects(cluster, items)
    check_claims(cluster, items)
    check_volumes(cluster, items)
    check_replicas(cluster, items)
