"""Report what Pod Security admission and the cluster's ValidatingAdmissionPolicies would refuse."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.sdk import ResourceList, function
from krm.sdk.cluster import Cluster, ClusterConfig, dig, string_map, text_at


class AdmissionValidator(ClusterConfig):
    kube_version: str = ""
    """The cluster's Kubernetes version, such as "1.33". It decides what Pod Security's `latest` means."""
    policies: Sequence[Mapping[str, Any]] = ()
    """Policies that the cluster lacks, with their bindings and parameters. One without a binding denies."""


@function("check-admission", AdmissionValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: AdmissionValidator) -> None:
    # Imported here, since looking up any other function's kind loads this module too.
    from .pod_security import check_pod_security
    from .policies import check_policies

    cluster = Cluster(items, config.units)
    namespaces = _namespace_labels(cluster)
    check_pod_security(cluster, namespaces, config.kube_version, items)
    check_policies(cluster, namespaces, config.kube_version, config.policies, items)


def _namespace_labels(cluster: Cluster) -> dict[str, dict[str, str]]:
    """Return the labels of each Namespace, and of those that Argo CD creates."""
    found: dict[str, dict[str, str]] = {}
    for unit in cluster.units:
        spec = unit.declaration.body.get("spec") if unit.declaration else None
        if labels := string_map(dig(spec, "syncPolicy", "managedNamespaceMetadata", "labels")):
            found.setdefault(text_at(spec, "destination", "namespace"), {}).update(labels)
    for namespace in cluster.of_kind("Namespace"):
        found.setdefault(namespace.name, {}).update(namespace.labels)
    return found
