"""Report a claim that only one node or pod can mount, and that two long-running workloads mount."""

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, PodTemplate, dig, maps_at, text_at

_LONG_RUNNING = ("Deployment", "StatefulSet", "Rollout")


def check_volumes(cluster: Cluster, items: ResourceList) -> None:
    claims = {(each.namespace, each.name): each for each in cluster.of_kind("PersistentVolumeClaim")}
    mounts = [
        (pod, index, claim)
        for pod in cluster.pods
        for index, volume in enumerate(maps_at(pod.spec, "volumes"))
        if (claim := claims.get((pod.owner.namespace, text_at(volume, "persistentVolumeClaim", "claimName"))))
    ]
    mounted = {claim for _, _, claim in mounts}
    spare = {claim.namespace: claim for claim in claims.values() if claim not in mounted}
    first: dict[Resource, PodTemplate] = {}
    for pod, index, claim in mounts:
        if pod.owner.kind not in _LONG_RUNNING or text_at(pod.owner.body, "spec", "replicas") == "0":
            continue
        other = first.setdefault(claim, pod)
        if other.owner.name == pod.owner.name or not (mode := _exclusive_mode(claim)):
            continue
        if mode == "ReadWriteOnce" and (_is_on_one_node(claim) or any(map(_is_pinned, (pod, other)))):
            continue
        unused = spare.get(claim.namespace)
        items.warn(
            "claim-mounted-twice",
            f'{pod.owner} mounts the {mode} claim "{claim.name}", which {other.owner} mounts too',
            help=f'no pod mounts the claim "{unused.name}"' if unused else "on another node it cannot attach",
            resource=pod.owner,
            field=(*pod.path, "spec", "volumes", index, "persistentVolumeClaim", "claimName"),
        )


def _exclusive_mode(claim: Resource) -> str:
    modes = dig(claim.body, "spec", "accessModes")
    return text_at(modes, 0) if modes in (["ReadWriteOnce"], ["ReadWriteOncePod"]) else ""


def _is_on_one_node(claim: Resource) -> bool:
    """Return whether the volume is local, so that the scheduler puts all its pods on its node."""
    storage_class = text_at(claim.body, "spec", "storageClassName")
    return any(word in storage_class for word in ("local", "hostpath"))


def _is_pinned(pod: PodTemplate) -> bool:
    spec = pod.spec
    node = spec.get("nodeName") or dig(spec, "nodeSelector", "kubernetes.io/hostname")
    return bool(node or dig(spec, "affinity", "podAffinity"))
