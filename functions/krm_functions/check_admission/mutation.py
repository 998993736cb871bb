"""Whether the cluster may change an object before it is validated, so that a refusal is not certain."""

from typing import Literal

from krm.sdk.cluster import Cluster, maps_at

_MUTATORS = ("MutatingAdmissionPolicy", "MutatingPolicy", "Assign", "ModifySet", "LimitRange")


def severity_of_refusal(cluster: Cluster) -> Literal["error", "warning"]:
    kyverno_rules = (
        rule
        for each in cluster.of_kind("ClusterPolicy", "Policy")
        for rule in maps_at(each.body, "spec", "rules")
    )
    mutates = cluster.of_kind(*_MUTATORS) or any("mutate" in rule for rule in kyverno_rules)
    return "warning" if mutates else "error"
