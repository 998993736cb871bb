"""The rules for HorizontalPodAutoscalers and PodDisruptionBudgets."""

from collections.abc import Iterable, Iterator

from krm.apiserver.problems import MISSING, Check, Problem, conflict
from krm.apiserver.rules.metadata import LABEL_SELECTOR
from krm.apiserver.rules.quantities import CONTAINER_RESOURCE_NAME, POSITIVE
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_least,
    between,
    each,
    exclusive,
    fields,
    only_one,
    required,
    since,
    unless_gate,
    when,
)
from krm.apiserver.rules.texts import DNS_LABEL, PATH_SEGMENT, check_share, text
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig

_SOURCES = {
    "Resource": "resource",
    "ContainerResource": "containerResource",
    "Pods": "pods",
    "Object": "object",
    "External": "external",
}
_REFERENCE = fields(kind=PATH_SEGMENT, name=PATH_SEGMENT)
_SOME_REPLICAS = fields(minReplicas=at_least(1))
_METRIC_NAME = fields(name=PATH_SEGMENT)


def _target(values: Check) -> Check:
    return fields(
        values,
        type=among("Utilization Value AverageValue"),
        value=POSITIVE,
        averageValue=POSITIVE,
        averageUtilization=at_least(1),
    )


def _check_some_value(target: Map) -> Iterator[Problem]:
    if "value" not in target and "averageValue" not in target:
        yield Problem(MISSING, (), "needs a value or an averageValue")


_RESOURCE_TARGET = _target(exclusive("autoscaling.v2.MetricTarget"))
_METRIC = fields(
    only_one(_SOURCES.values()),
    *(when("type", kind, required(field)) for kind, field in _SOURCES.items()),
    type=among(" ".join(_SOURCES)),
    resource=fields(target=_RESOURCE_TARGET),
    containerResource=fields(name=CONTAINER_RESOURCE_NAME, container=DNS_LABEL, target=_RESOURCE_TARGET),
    pods=fields(metric=_METRIC_NAME, target=_target(required("averageValue"))),
    object=fields(describedObject=_REFERENCE, metric=_METRIC_NAME, target=_target(_check_some_value)),
    external=fields(metric=_METRIC_NAME, target=_target(only_one(("value", "averageValue"), needed=True))),
)
_SCALING_RULES = fields(
    stabilizationWindowSeconds=between(0, 3600),
    selectPolicy=among("Max Min Disabled"),
    policies=all_of(
        each(fields(type=among("Pods Percent"), value=at_least(1), periodSeconds=between(1, 1800))),
        lambda policies: () if policies else [Problem(MISSING, (), "must not be empty")],
    ),
    not_empty="selectPolicy",
)


def _check_replica_range(spec: Map) -> Iterator[Problem]:
    if 0 < spec.get("maxReplicas", 0) < spec.get("minReplicas", 1):
        yield conflict("must not be below minReplicas", "maxReplicas", related=[("minReplicas",)])


def _check_scaling_to_zero(spec: Map) -> Iterable[Problem]:
    """Zero replicas need a metric that exists without a pod, and the feature gate."""
    if spec.get("minReplicas") == 0 and any(
        metric.get("type") in ("Object", "External") for metric in spec.get("metrics", ())
    ):
        return unless_gate("HPAScaleToZero", _SOME_REPLICAS)(spec)
    help = "0 needs an Object or External metric, and the feature gate HPAScaleToZero"
    return [problem._replace(help=help) for problem in _SOME_REPLICAS(spec)]


def _check_target_group(target: Map) -> Iterator[Problem]:
    if target.get("kind") != "ReplicationController":
        form = text("[^/]+/[^/]*", "a group and a version, such as apps/v1")
        yield from fields(apiVersion=form, required="apiVersion")(target)


def _metric_selectors(autoscaler: Map, minor: int) -> Iterator[Path]:
    for index in range(len(dig(autoscaler, "spec", "metrics") or ())):
        yield from (("spec", "metrics", index, source, "metric", "selector") for source in _SOURCES.values())


_AUTOSCALER = fields(
    spec=fields(
        _check_replica_range,
        _check_scaling_to_zero,
        scaleTargetRef=all_of(_REFERENCE, since(34, _check_target_group)),
        maxReplicas=at_least(1),
        targetCPUUtilizationPercentage=at_least(1),
        metrics=each(_METRIC),
        behavior=fields(scaleUp=_SCALING_RULES, scaleDown=_SCALING_RULES),
    ),
    required="spec",
)
_BUDGET_SPEC = fields(
    exclusive("policy.v1.PodDisruptionBudgetSpec"),
    minAvailable=check_share,
    maxUnavailable=check_share,
    selector=LABEL_SELECTOR,
    not_empty="minAvailable maxUnavailable unhealthyPodEvictionPolicy",
)

KINDS = {
    "autoscaling.v1.HorizontalPodAutoscaler": KindRules(_AUTOSCALER),
    "autoscaling.v2.HorizontalPodAutoscaler": KindRules(_AUTOSCALER, ignored=_metric_selectors),
    "policy.v1.PodDisruptionBudget": KindRules(
        fields(spec=_BUDGET_SPEC), PATH_SEGMENT, standard_finalizers=False
    ),
}
