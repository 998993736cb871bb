"""kustomize's ranking of kinds, which orders its output and its field tables."""

from collections.abc import Sequence

FIRST = (
    *("Namespace", "ResourceQuota", "StorageClass", "CustomResourceDefinition", "ServiceAccount"),
    *("PodSecurityPolicy", "Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding", "ConfigMap", "Secret"),
    *("Endpoints", "Service", "LimitRange", "PriorityClass", "PersistentVolume", "PersistentVolumeClaim"),
    *("Deployment", "StatefulSet", "CronJob", "PodDisruptionBudget"),
)
LAST = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")


def kind_ranks(first: Sequence[str] = FIRST, last: Sequence[str] = LAST) -> dict[str, int]:
    """Return the rank of each kind that sorts first (below 0) or last (above 0). All others rank as 0."""
    ranks = {kind: index - len(first) for index, kind in enumerate(first)}
    return ranks | {kind: index + 1 for index, kind in enumerate(last)}


def type_text(group: str, version: str, kind: str) -> str:
    """Return the text that types of equal rank are compared by."""
    return f"{group or '~G'}_{version or '~V'}_{kind or '~K'}"
