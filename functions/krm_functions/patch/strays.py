"""Warn when a patch writes where a built-in kind has no such field, or repeats a name in a list."""

from collections.abc import Iterable
from functools import lru_cache

from krm.base.source import Place, format_path
from krm.model.resources.named_paths import NamedPath, format_named_path, values_at
from krm.sdk import Resource, ResourceList

_POD_FIELDS = """affinity containers imagePullSecrets initContainers nodeSelector priorityClassName
    securityContext serviceAccountName tolerations topologySpreadConstraints volumes"""
_POD_SPECS = {
    **dict.fromkeys(("DaemonSet", "Deployment", "Job", "ReplicaSet", "StatefulSet"), "spec.template.spec"),
    "CronJob": "spec.jobTemplate.spec.template.spec",
    "Pod": "spec",
}
_SCALED = ("Deployment", "ReplicaSet", "StatefulSet")
_WITHOUT_PODS = """ClusterRole ClusterRoleBinding ConfigMap HorizontalPodAutoscaler Ingress Namespace
    NetworkPolicy PersistentVolumeClaim PodDisruptionBudget Role RoleBinding Secret Service ServiceAccount"""
# The API server refuses two elements of one name in these.
_UNIQUE_NAMES = ("containers", "initContainers", "ports", "volumes")


def report_strays(
    items: ResourceList, resource: Resource, written: Iterable[NamedPath], at: Place, *, is_merge: bool
) -> None:
    if "." in resource.group and not resource.group.endswith(".k8s.io"):
        return
    suspects = {_suspect(resource.kind, path, is_merge): None for path in written}
    for path, help in filter(None, suspects):
        found = values_at(resource.body, path)
        if isinstance(path[-1], str) and found:
            message = f"{resource} gets {format_named_path(path)}, which a {resource.kind} does not have"
            items.warn("patch-stray", message, at=at, help=help, resource=resource, field=found[0][0])
        elif len({location[:-1] for location, _ in found}) < len(found):
            location, field = found[0][0][:-1], (*found[0][0], "name")
            message = f'{format_path(location)} of {resource} now has two elements called "{path[-1][0]}"'
            items.warn("patch-stray", message, at=at, help=help, resource=resource, field=field)


@lru_cache(maxsize=1024)
def _suspect(kind: str, path: NamedPath, is_merge: bool) -> tuple[NamedPath, str] | None:
    """Return the start of the path that must not exist, or must lead to one element, with the fix."""
    if path[0] == "spec" and (kind in _POD_SPECS or kind in _WITHOUT_PODS.split()):
        if misplaced := _misplaced(kind, path):
            return misplaced
        if len(path) > 3 and path[-1] == "name" and path[-2] and path[-3] in _UNIQUE_NAMES:
            if not is_merge:
                return path[:-1], "change the one that is there, or use a merge patch"
            if path[-3] == "ports":
                help = "ports merge by number; to change one, delete the old one or use a JSON patch"
                return path[:-1], help
    return None


def _misplaced(kind: str, path: NamedPath) -> tuple[NamedPath, str] | None:
    pod_spec = _POD_SPECS.get(kind, "")
    if path[1:2] == ("replicas",) and kind not in _SCALED:
        return path[:2], "give the target a kind that has it"
    if path[1:2] == ("template",) and not pod_spec.startswith("spec.template"):
        return path[:2], f"its pods are at {pod_spec}" if pod_spec else "give the target a kind that has it"
    for length, step in enumerate(path if pod_spec else ()):
        above = format_named_path(path[:length])
        if step in _POD_FIELDS.split() and pod_spec.startswith(f"{above}."):
            return path[: length + 1], f"it belongs under {pod_spec}"
    return None
