"""Report a workload whose `replicas` undoes its autoscaler's work each time that it is applied."""

from krm.sdk import ResourceList
from krm.sdk.cluster import Cluster, Key, Unit, dig, maps_at, references_of, string_map, text_at

_AUTOSCALERS = {
    "HorizontalPodAutoscaler": ("minReplicas", "maxReplicas"),
    "ScaledObject": ("minReplicaCount", "maxReplicaCount"),
}


def check_replicas(cluster: Cluster, items: ResourceList) -> None:
    autoscalers = {
        reference.target: autoscaler
        for autoscaler in cluster.of_kind(*_AUTOSCALERS)
        for reference in references_of(autoscaler)
    }
    for workload in cluster.of_kind(*{key.kind: None for key in autoscalers}):
        autoscaler, replicas = autoscalers.get(Key.of(workload)), text_at(workload.body, "spec", "replicas")
        unit = cluster.owners.get(workload)
        if not autoscaler or not replicas or not _is_reset(unit, cluster):
            continue
        bounds = {text_at(autoscaler.body, "spec", field) for field in _AUTOSCALERS[autoscaler.kind]}
        if replicas != "0" and bounds != {replicas}:  # at 0 an autoscaler stands still
            message = f"{workload} sets replicas, so each apply undoes the work of {autoscaler}"
            help = "remove spec.replicas, and leave the number to the autoscaler"
            items.warn(
                "replicas-autoscaled",
                message,
                help=help,
                resource=workload,
                field=("spec", "replicas"),
                is_suspicion=not (unit and unit.declaration),  # what deploys it may overlook the field
            )


def _is_reset(unit: Unit | None, cluster: Cluster) -> bool:
    """Return whether a unit's controller sets the field again, and is not told to overlook it."""
    if not unit or not unit.declaration:
        return True
    spec = unit.declaration.body.get("spec")
    if unit.kind == "HelmRelease" and text_at(spec, "driftDetection", "mode") != "enabled":
        return False  # only an upgrade sets it, and the line is the chart's
    settings = cluster.of_kind("ConfigMap") if unit.kind == "Application" else ()
    entries = (dig(each.body, "data") for each in settings if each.name == "argocd-cm")
    rules = (
        *(text for each in entries for key, text in string_map(each).items() if "ignoreDifferences" in key),
        *maps_at(spec, "ignoreDifferences"),
        *maps_at(spec, "ignore"),
        dig(spec, "driftDetection", "ignore"),
    )
    return not any(word in repr(rules) for word in ("replicas", "managedFieldsManagers"))
