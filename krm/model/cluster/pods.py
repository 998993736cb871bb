"""The pods that an object makes, and the label selectors that pick them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.kyaml.scalars import text_of
from krm.model.resources.label_selector import Requirement
from krm.model.resources.resource import Resource, string_map

_TEMPLATE = "spec", "template"
POD_TEMPLATES: dict[tuple[str, str], tuple[str, ...]] = {
    ("", "Pod"): (),
    ("", "PodTemplate"): ("template",),
    ("", "ReplicationController"): _TEMPLATE,
    ("apps", "Deployment"): _TEMPLATE,
    ("apps", "StatefulSet"): _TEMPLATE,
    ("apps", "DaemonSet"): _TEMPLATE,
    ("apps", "ReplicaSet"): _TEMPLATE,
    ("batch", "Job"): _TEMPLATE,
    ("batch", "CronJob"): ("spec", "jobTemplate", *_TEMPLATE),
    ("argoproj.io", "Rollout"): _TEMPLATE,
    ("keda.sh", "ScaledJob"): ("spec", "jobTargetRef", "template"),
    ("apps.openshift.io", "DeploymentConfig"): _TEMPLATE,
}
_OPERATORS = {"In": "in", "NotIn": "notin", "Exists": "exists", "DoesNotExist": "absent"}


class PodTemplate(NamedTuple):
    """A Pod, or the template from which a workload makes its pods."""

    owner: Resource
    path: Path
    """Where `metadata` and `spec` are in the owner."""
    labels: dict[str, str]
    spec: Map


def pod_template(resource: Resource) -> PodTemplate | None:
    """Return the pod template of a workload, or None for any other object."""
    if (path := POD_TEMPLATES.get((resource.group, resource.kind))) is None:
        return None
    template = dig(resource.body, *path)
    if type(spec := dig(template, "spec")) is not dict:
        return None
    return PodTemplate(resource, path, string_map(dig(template, "metadata", "labels")), spec)


def matches_labels(selector: Any, labels: Mapping[str, str]) -> bool:
    """Return whether a selector with `matchLabels` and `matchExpressions` picks these labels."""
    return string_map(dig(selector, "matchLabels")).items() <= labels.items() and all(
        _requirement(each).holds(labels) for each in maps_at(selector, "matchExpressions")
    )


def _requirement(expression: Map) -> Requirement:
    values = expression.get("values")
    operator = _OPERATORS.get(text_at(expression, "operator"), "in")
    texts = tuple(map(text_of, values)) if type(values) is list else ()
    return Requirement(text_at(expression, "key"), operator, texts)
