"""The rules for what administrators set up: quotas, limits, priorities, nodes, leases and flow control."""

import math
from collections.abc import Iterator
from itertools import combinations

from krm.apiserver.problems import MISSING, Problem, bad_value, conflict
from krm.apiserver.rules.metadata import LABELS, SELECTOR_OPERATOR_VALUES
from krm.apiserver.rules.pod.scheduling import TOLERATION
from krm.apiserver.rules.quantities import (
    ANY_RESOURCE_NAME,
    CONTAINER_RESOURCE_NAME,
    CONTAINER_RESOURCES,
    QUOTA_RESOURCES,
    amount,
    can_be_overcommitted,
)
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    alone,
    among,
    at_least,
    between,
    each,
    entries,
    fields,
    forbidden,
    only_one,
    required,
    test,
    unique,
    when,
    zero_or,
)
from krm.apiserver.rules.texts import (
    CIDR,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    LABEL_VALUE,
    NOT_EMPTY,
    QUALIFIED_NAME,
    text,
)
from krm.kyaml.nodes import Map, dig

_OPPOSITE_SCOPES = ({"BestEffort", "NotBestEffort"}, {"Terminating", "NotTerminating"})
_POD_SCOPES = "BestEffort NotBestEffort Terminating NotTerminating CrossNamespacePodAffinity"
_COMPUTE = [f"{side}{name}" for side in ("", "limits.", "requests.") for name in ("cpu", "memory")]


def _check_quota_scopes(spec: Map) -> Iterator[Problem]:
    selected = [each.get("scopeName") for each in dig(spec, "scopeSelector", "matchExpressions") or ()]
    for field, scopes in (("scopes", spec.get("scopes", [])), ("scopeSelector", selected)):
        if any(pair <= set(scopes) for pair in _OPPOSITE_SCOPES):
            yield conflict("has two scopes that exclude each other", field)
        if "VolumeAttributesClass" in scopes:
            for name in spec.get("hard", ()):
                if "/" not in name and name not in ("persistentvolumeclaims", "requests.storage"):
                    message = "cannot be limited in the scope VolumeAttributesClass"
                    yield conflict(message, "hard", name, related=[(field,)])
        for scope in sorted({*_POD_SCOPES.split(), "PriorityClass"}.intersection(scopes))[:1]:
            tracked = ["pods"] if scope == "BestEffort" else ["pods", *_COMPUTE]
            for name in spec.get("hard", ()):
                if "/" not in name and name not in tracked:
                    yield conflict(
                        f"cannot be limited in the scope {scope}", "hard", name, related=[(field,)]
                    )


_QUOTA_SPEC = fields(
    _check_quota_scopes,
    hard=QUOTA_RESOURCES,
    scopes=each(NOT_EMPTY),
    scopeSelector=fields(
        matchExpressions=each(
            SELECTOR_OPERATOR_VALUES, when("scopeName", _POD_SCOPES, fields(operator=among("Exists")))
        )
    ),
)

_DEFAULTS = ("defaultRequest", "default")
_ASCENDING_BOUNDS = ("min", *_DEFAULTS, "max")


def _check_limit_bounds(limit: Map) -> Iterator[Problem]:
    reported = set()
    for lower, upper in combinations(_ASCENDING_BOUNDS, 2):
        for name, quantity in limit.get(lower, {}).items():
            bound = dig(limit, upper, name)
            if bound is None or name in reported:
                continue
            if amount(quantity) > amount(bound):
                reported.add(name)
                yield conflict(f"must not be above {upper}", lower, name, related=[(upper, name)])
            elif (
                amount(quantity) < amount(bound)
                and (lower, upper) == _DEFAULTS
                and not can_be_overcommitted(name)
            ):
                yield conflict("must equal default", lower, name, related=[(upper, name)])
    if limit.get("type") == "Container":
        for name, request in limit.get("defaultRequest", {}).items():
            most = dig(limit, "max", name)  # stands in for a default that is not given
            is_fixed = (
                most is not None and name not in limit.get("default", ()) and not can_be_overcommitted(name)
            )
            if is_fixed and amount(request) < amount(most):
                yield conflict("must equal max", "defaultRequest", name, related=[("max", name)])
    for name, ratio in limit.get("maxLimitRequestRatio", {}).items():
        least, most = dig(limit, "min", name), dig(limit, "max", name)
        if amount(ratio) < 1:
            yield bad_value("must be at least 1", "maxLimitRequestRatio", name)
        elif (
            least is not None and most is not None and not 0 <= amount(ratio) * amount(least) <= amount(most)
        ):
            related = [("min", name), ("max", name)]
            yield conflict(
                "must not be above max divided by min", "maxLimitRequestRatio", name, related=related
            )


def _check_limited_resources(limit: Map) -> Iterator[Problem]:
    name = CONTAINER_RESOURCE_NAME if limit.get("type") in ("Pod", "Container") else ANY_RESOURCE_NAME
    yield from fields(dict.fromkeys((*_ASCENDING_BOUNDS, "maxLimitRequestRatio"), entries(name)))(limit)
    bounds_storage = any("storage" in limit.get(bound, ()) for bound in ("min", "max"))
    if limit.get("type") == "PersistentVolumeClaim" and not bounds_storage:
        yield Problem(MISSING, (), "needs a min or a max of storage")
    if limit.get("type") == "Pod":
        for field in filter(limit.get, _DEFAULTS):
            yield conflict("must not be set when type is Pod", field, related=[("type",)])


_LIMIT_TYPES = among("Container Pod PersistentVolumeClaim")
_LIMIT = fields(
    _check_limit_bounds,
    _check_limited_resources,
    type=lambda kind: (QUALIFIED_NAME if "/" in kind else _LIMIT_TYPES)(kind),
)

_SYSTEM_PRIORITIES = {"system-node-critical": 2_000_001_000, "system-cluster-critical": 2_000_000_000}


def _check_priority(priority: Map) -> Iterator[Problem]:
    name, value = dig(priority, "metadata", "name") or "", priority.get("value", 0)
    if not name.startswith("system-"):
        if value > 10**9:
            yield bad_value(f"must be at most {10**9}", "value")
    elif _SYSTEM_PRIORITIES.get(name) != value or priority.get("globalDefault"):
        yield bad_value('must not start with "system-"', "metadata", "name")


_RUNTIME_CLASS = fields(
    handler=DNS_LABEL,
    overhead=fields(podFixed=CONTAINER_RESOURCES),
    scheduling=fields(
        nodeSelector=LABELS,
        tolerations=all_of(each(TOLERATION), unique("key", "operator", "value", "effect")),
    ),
)

_NODE_SPEC = fields(
    podCIDR=CIDR, taints=all_of(each(fields(key=QUALIFIED_NAME, value=LABEL_VALUE)), unique("key", "effect"))
)

_SUBJECT_FIELDS = {"User": "user", "Group": "group", "ServiceAccount": "serviceAccount"}
_FLOW_SUBJECT = fields(
    only_one(_SUBJECT_FIELDS.values()),
    *(when("kind", kind, required(field)) for kind, field in _SUBJECT_FIELDS.items()),
    kind=among(" ".join(_SUBJECT_FIELDS)),
    serviceAccount=fields(namespace=DNS_LABEL, name=lambda name: () if name == "*" else DNS_SUBDOMAIN(name)),
)
_FLOW_VERBS = all_of(
    alone("*"), each(among("get list create update delete deletecollection patch watch proxy *"))
)
_FLOW_URL = text(
    r"\*|/|(/[^/* ]+)*(/|/\*)?", 'an absolute path without spaces or "//", perhaps ending in "/*"'
)
_FLOW_RULE = fields(
    test(
        lambda rule: rule.get("resourceRules") or rule.get("nonResourceRules"),
        "must have resourceRules or nonResourceRules",
    ),
    subjects=each(_FLOW_SUBJECT),
    resourceRules=each(
        fields(
            lambda rule: () if rule.get("clusterScope") else required("namespaces")(rule),
            verbs=_FLOW_VERBS,
            apiGroups=alone("*"),
            resources=alone("*"),
            namespaces=all_of(alone("*"), each(lambda name: () if name == "*" else DNS_LABEL(name))),
        )
    ),
    nonResourceRules=each(
        fields(verbs=_FLOW_VERBS, nonResourceURLs=all_of(alone("*"), each(NOT_EMPTY, _FLOW_URL)))
    ),
)
_FLOW_SCHEMA_SPEC = fields(
    matchingPrecedence=zero_or(between(1, 10000)),
    distinguisherMethod=fields(type=among("ByUser ByNamespace")),
    priorityLevelConfiguration=fields(name=DNS_SUBDOMAIN),
    rules=each(_FLOW_RULE),
)


def _check_precedence(schema: Map) -> Iterator[Problem]:
    if dig(schema, "spec", "matchingPrecedence") == 1 and dig(schema, "metadata", "name") != "exempt":
        yield bad_value('can be 1 only in the schema "exempt"', "spec", "matchingPrecedence")


def _check_hand_size(queuing: Map) -> Iterator[Problem]:
    hand, queues = queuing.get("handSize") or 8, queuing.get("queues") or 64
    if hand > queues > 0:
        yield conflict("must not be above queues", "handSize", related=[("queues",)])
    elif queues > 0 and math.log2(queues) * hand > 60:
        yield conflict("is too large for so many queues", "handSize", related=[("queues",)])


def _check_exemption(level: Map) -> Iterator[Problem]:
    name, kind = dig(level, "metadata", "name"), dig(level, "spec", "type")
    if kind == "Exempt" and name != "exempt":
        yield bad_value('can be Exempt only in the level "exempt"', "spec", "type")


_LIMIT_RESPONSE = fields(
    when("type", "Queue", required("queuing")),
    when("type", "Reject", forbidden("queuing")),
    type=among("Queue Reject"),
    queuing=fields(_check_hand_size, queues=at_least(0), handSize=at_least(0), queueLengthLimit=at_least(0)),
)
_PRIORITY_LEVEL_SPEC = fields(
    when("type", "Limited", required("limited"), forbidden("exempt")),
    when("type", "Exempt", forbidden("limited")),
    type=among("Limited Exempt"),
    limited=fields(
        nominalConcurrencyShares=at_least(0),
        lendablePercent=between(0, 100),
        borrowingLimitPercent=at_least(0),
        limitResponse=_LIMIT_RESPONSE,
        required="limitResponse",
    ),
)

KINDS = {
    "coordination.v1.Lease": KindRules(
        fields(spec=fields(leaseDurationSeconds=at_least(1), leaseTransitions=at_least(0))),
        standard_finalizers=False,
    ),
    "core.v1.LimitRange": KindRules(
        fields(spec=fields(limits=all_of(each(_LIMIT), unique("type")))),
        # The server makes up a name for one that has none.
        ignored=lambda data, minor: [] if dig(data, "metadata", "name") else [("metadata", "name")],
    ),
    "core.v1.Node": KindRules(fields(spec=_NODE_SPEC)),
    "core.v1.ResourceQuota": KindRules(fields(spec=_QUOTA_SPEC)),
    "flowcontrol.v1.FlowSchema": KindRules(
        fields(_check_precedence, spec=_FLOW_SCHEMA_SPEC, required="spec")
    ),
    "flowcontrol.v1.PriorityLevelConfiguration": KindRules(
        fields(_check_exemption, spec=_PRIORITY_LEVEL_SPEC, required="spec")
    ),
    "node.v1.RuntimeClass": KindRules(_RUNTIME_CLASS, standard_finalizers=False),
    "scheduling.v1.PriorityClass": KindRules(fields(_check_priority, not_empty="preemptionPolicy")),
}
