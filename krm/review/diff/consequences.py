"""What a cluster loses with a deleted object, and which fields the API server refuses to change."""

from typing import Any

from krm.kyaml.edit.comparing import same
from krm.kyaml.model.nodes import dig
from krm.resources.resource import Resource

_LOSSES = {
    ("", "Namespace"): "deletes everything in the namespace",
    ("", "PersistentVolume"): "may delete the data on the volume",
    ("", "PersistentVolumeClaim"): "may delete the data on the volume",
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "deletes every object of this kind",
    ("helm.toolkit.fluxcd.io", "HelmRelease"): "uninstalls the release",
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): "may delete everything that it applied",
}
_IMMUTABLE = {
    ("", "PersistentVolumeClaim"): "spec.accessModes spec.dataSource spec.selector spec.storageClassName "
    "spec.volumeMode spec.volumeName",
    ("", "PersistentVolume"): "spec.csi spec.hostPath spec.local spec.nfs spec.volumeMode",
    ("", "Secret"): "type",
    ("", "Service"): "spec.clusterIP",
    ("apiextensions.k8s.io", "CustomResourceDefinition"): "spec.names.kind spec.scope",
    ("apps", "DaemonSet"): "spec.selector",
    ("apps", "Deployment"): "spec.selector",
    ("apps", "ReplicaSet"): "spec.selector",
    ("apps", "StatefulSet"): "spec.podManagementPolicy spec.selector spec.serviceName "
    "spec.volumeClaimTemplates",
    ("batch", "Job"): "spec.completionMode spec.selector spec.template",
    ("networking.k8s.io", "IngressClass"): "spec.controller",
    ("node.k8s.io", "RuntimeClass"): "handler",
    ("rbac.authorization.k8s.io", "ClusterRoleBinding"): "roleRef",
    ("rbac.authorization.k8s.io", "RoleBinding"): "roleRef",
    ("scheduling.k8s.io", "PriorityClass"): "preemptionPolicy value",
    ("storage.k8s.io", "StorageClass"): "parameters provisioner reclaimPolicy volumeBindingMode",
}
_FROZEN_BY_FLAG = "binaryData data immutable stringData"
# Writing out what the server fills in anyway changes nothing.
_DEFAULTS = {
    "preemptionPolicy": "PreemptLowerPriority",
    "reclaimPolicy": "Delete",
    "spec.completionMode": "NonIndexed",
    "spec.podManagementPolicy": "OrderedReady",
    "spec.volumeMode": "Filesystem",
    "type": "Opaque",
    "volumeBindingMode": "Immediate",
}


def loss_on_deletion(resource: Resource) -> tuple[str, ...]:
    loss = _LOSSES.get((resource.group, resource.kind))
    return (loss,) if loss else ()


def changed_immutable_fields(old: Resource, new: Resource) -> list[str]:
    fields = _IMMUTABLE.get((new.group, new.kind), "").split()
    if new.kind in ("ConfigMap", "Secret") and old.body.get("immutable") is True:
        fields += _FROZEN_BY_FLAG.split()
    return [field for field in fields if not same(_value(old, field), _value(new, field))]


def _value(resource: Resource, field: str) -> Any:
    value = dig(resource.body, *field.split("."))
    if field == "roleRef":
        return [dig(value, "kind"), dig(value, "name")]  # its apiGroup has only one possible value
    return _DEFAULTS.get(field) if value is None else value
