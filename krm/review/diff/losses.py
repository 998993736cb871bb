"""The objects that take data or other objects with them when they are deleted."""

import re
from collections.abc import Iterable

from krm.gitops.core.applier import appliers_set_up_by
from krm.kyaml.nodes import dig
from krm.model.resources.resource import Resource

_ITS_VOLUMES = "may delete its volumes"
# Each kind as `KIND.GROUP`. An operator's kind is here if the operator deletes the data by default.
_KINDS_BY_LOSS = {
    "deletes everything in the namespace": "Namespace. Project.project.openshift.io",
    "deletes every object of this kind": "CustomResourceDefinition.apiextensions.k8s.io",
    "may delete the data on the volume": """
        PersistentVolume. PersistentVolumeClaim. DataVolume.cdi.kubevirt.io Volume.longhorn.io""",
    _ITS_VOLUMES: """
        Cluster.postgresql.cnpg.io PostgresCluster.postgres-operator.crunchydata.com postgresql.acid.zalan.do
        Elasticsearch.elasticsearch.k8s.elastic.co RabbitmqCluster.rabbitmq.com VirtualMachine.kubevirt.io""",
    "may delete the data in it": """
        CephCluster.ceph.rook.io CephBlockPool.ceph.rook.io CephFilesystem.ceph.rook.io
        CephObjectStore.ceph.rook.io ObjectBucketClaim.objectbucket.io KafkaTopic.kafka.strimzi.io""",
    "deletes the cluster and its machines": """
        Cluster.cluster.x-k8s.io ClusterDeployment.hive.openshift.io HostedCluster.hypershift.openshift.io""",
}
_LOSSES = {kind: loss for loss, kinds in _KINDS_BY_LOSS.items() for kind in kinds.split()}
# Crossplane, AWS's controllers, Config Connector and the Azure Service Operator, as `KIND.GROUP`.
_CLOUD_DATA = re.compile(
    r"\w*(Bucket|Cluster|Database|Disk|FileSystem|Instance|Server|Table)\."
    r".*\.(upbound\.io|crossplane\.io|services\.k8s\.aws|cnrm\.cloud\.google\.com|azure\.com)"
)
_KEPT = ("Orphan", "abandon", "retain", "skip", "detach-on-delete")


def loss_of(resource: Resource, remaining: Iterable[Resource] = ()) -> str:
    """Return what goes beyond the object itself when it is deleted, if anything does."""
    if _deletes_claims(resource, "whenDeleted"):
        return _ITS_VOLUMES
    for applier in appliers_set_up_by(resource) if resource.kind.endswith("Secret") else ():
        if loss := applier.loss_of_settings(resource, remaining):
            return loss
    if _CLOUD_DATA.fullmatch(kind := f"{resource.kind}.{resource.group}"):
        marks = (text for key, text in resource.annotations.items() if key.endswith("-policy"))
        is_kept = any(each in _KEPT for each in (dig(resource.body, "spec", "deletionPolicy"), *marks))
        return "" if is_kept else "may delete the cloud resource and its data"
    return _LOSSES.get(kind, "")


def losses_of_update(old: Resource, new: Resource) -> list[str]:
    before, after = (dig(each.body, "spec", "replicas") for each in (old, new))
    is_scaled_down = type(before) is type(after) is int and after < before
    if is_scaled_down and _deletes_claims(new, "whenScaled"):
        return ["the volume claims of the removed replicas are deleted"]
    return []


def _deletes_claims(resource: Resource, when: str) -> bool:
    policy = "spec", "persistentVolumeClaimRetentionPolicy", when
    return resource.kind == "StatefulSet" and dig(resource.body, *policy) == "Delete"
