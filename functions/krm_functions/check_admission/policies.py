"""Report the objections of ValidatingAdmissionPolicies: the cluster's own, and those of the config."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.sdk import Resource, ResourceList
from krm.sdk.admission import admission_policies
from krm.sdk.cluster import Cluster, text_at, texts_with

from .mutation import severity_of_refusal

_POLICY, _BINDING = "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"


def check_policies(
    cluster: Cluster,
    namespaces: Mapping[str, Mapping[str, str]],
    kube_version: str,
    documents: Sequence[Mapping[str, Any]],
    items: ResourceList,
) -> None:
    given = [Resource(dict(each)) for each in documents]
    if not given and not cluster.of_kind(_BINDING):
        return
    known = [*cluster.resources, *given]
    bound = {text_at(each.body, "spec", "policyName") for each in known if each.kind == _BINDING}
    known += (_denying(each, given) for each in given if each.kind == _POLICY and each.name not in bound)
    policies, refusal = admission_policies(known, namespaces, kube_version), severity_of_refusal(cluster)
    for resource in cluster.resources:
        for policy, action, message in policies.validate(resource):
            if action != "Unknown" and _has_stand_ins(resource, cluster):
                action, message = "Unknown", "the object has values that only the cluster knows"
            if action == "Deny":
                text = f'the policy "{policy.name}" refuses {resource}: {message}'
                items.warn(
                    "admission-refused",
                    text,
                    resource=resource,
                    severity="error" if policy in given else refusal,
                )
            elif action == "Unknown":
                text = f'the policy "{policy.name}" cannot be evaluated for {resource}: {message}'
                items.warn(
                    "admission-unknown", text, resource=resource, severity="info", cause=policy.name + message
                )
            else:
                text = f'the policy "{policy.name}" objects to {resource}: {message}'
                items.warn(
                    "admission-warned",
                    text,
                    resource=resource,
                    severity="warning" if action == "Warn" else "info",
                )


def _denying(policy: Resource, given: Sequence[Resource]) -> Resource:
    """Return the binding of a policy that has none. Its parameters are the given object of their kind."""
    spec: dict[str, Any] = {"policyName": policy.name, "validationActions": ["Deny"]}
    if kind := text_at(policy.body, "spec", "paramKind", "kind"):
        found = next((each for each in given if each.kind == kind), policy)
        spec["paramRef"] = {"name": found.name, "namespace": found.namespace}
    return Resource({"apiVersion": policy.api_version, "kind": _BINDING, "spec": spec})


def _has_stand_ins(resource: Resource, cluster: Cluster) -> bool:
    unit = cluster.owners.get(resource)
    names = [*unit.entry.unknown_variables, *unit.entry.variables] if unit else []
    return "sops" in resource.body or bool(texts_with(tuple(f"${{{name}}}" for name in names), resource.body))
