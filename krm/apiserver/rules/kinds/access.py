"""The rules for RBAC: roles and their bindings."""

from collections.abc import Iterable

from krm.apiserver.problems import Check, Problem
from krm.apiserver.rules.metadata import LABEL_SELECTOR
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    each,
    fields,
    forbidden,
    required,
    when,
)
from krm.apiserver.rules.texts import DNS_SUBDOMAIN, PATH_SEGMENT
from krm.kyaml.nodes import Map

_RBAC_GROUP = among("rbac.authorization.k8s.io")
_RESOURCE_RULE = required("apiGroups resources")
_URL_RULE = forbidden("apiGroups resources resourceNames", "beside nonResourceURLs")


def _check_cluster_rule(rule: Map) -> Iterable[Problem]:
    if rule.get("nonResourceURLs"):
        return _URL_RULE(rule)
    return [problem._replace(related=(("nonResourceURLs",),)) for problem in _RESOURCE_RULE(rule)]


def _check_namespaced_rule(rule: Map) -> Iterable[Problem]:
    check = forbidden("nonResourceURLs", "in a Role") if rule.get("nonResourceURLs") else _RESOURCE_RULE
    return check(rule)


def _binding(role_kinds: str, account: Check) -> Check:
    subject = fields(
        when("kind", "ServiceAccount", forbidden("apiGroup"), fields(name=DNS_SUBDOMAIN), account),
        when("kind", "User Group", fields(apiGroup=_RBAC_GROUP)),
        kind=among("ServiceAccount User Group"),
    )
    role = fields(apiGroup=_RBAC_GROUP, kind=among(role_kinds), name=PATH_SEGMENT)
    return fields(roleRef=role, subjects=each(subject))


_CLUSTER_ROLE = fields(
    rules=each(_check_cluster_rule),
    aggregationRule=fields(clusterRoleSelectors=each(LABEL_SELECTOR), required="clusterRoleSelectors"),
)

KINDS = {
    "rbac.v1.ClusterRole": KindRules(_CLUSTER_ROLE, PATH_SEGMENT),
    "rbac.v1.ClusterRoleBinding": KindRules(_binding("ClusterRole", required("namespace")), PATH_SEGMENT),
    "rbac.v1.Role": KindRules(fields(rules=each(_check_namespaced_rule)), PATH_SEGMENT),
    "rbac.v1.RoleBinding": KindRules(_binding("Role ClusterRole", all_of()), PATH_SEGMENT),
}
