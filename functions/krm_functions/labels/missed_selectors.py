"""Warn when giving a label another value parts a selector from what it picked, or widens it.

before = SelectionBefore(items)
...  # write the labels
before.report(labels, at)
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from krm.base.source import Path, Place, format_path, last_key
from krm.kyaml.nodes import dig, maps_at
from krm.kyaml.scalars import text_of
from krm.model.resources.named_paths import NamedPath, values_at
from krm.model.resources.resource import string_map
from krm.sdk import Resource, ResourceList
from krm.sdk.common.outcomes.pods import pod_labels

_PODS = "pods"
# Of the pods that a selector picks, only the first are compared, so that the check stays linear.
_MOST_COMPARED = 64
# The kind that a selector picks, by the field that holds it or else by the kind of its object.
_PICKED_BY_FIELD = {
    "clusterRoleSelectors": "ClusterRole",
    "namespaceSelector": "Namespace",
    "podMonitorSelector": "PodMonitor",
    "probeSelector": "Probe",
    "ruleSelector": "PrometheusRule",
    "serviceMonitorSelector": "ServiceMonitor",
    "instanceSelector": "Grafana",
}
_PICKED_BY_KIND = {
    "PersistentVolumeClaim": "PersistentVolume",
    "ServiceMonitor": "Service",
    "VMServiceScrape": "Service",
}
# Selectors of pods that are a plain map: Service's, and Istio's.
_PLAIN_SELECTORS: dict[str, NamedPath] = {
    **dict.fromkeys(
        ("DeploymentConfig", "Gateway", "ReplicationController", "Service"), ("spec", "selector")
    ),
    **dict.fromkeys(("EnvoyFilter", "ServiceEntry", "Sidecar"), ("spec", "workloadSelector", "labels")),
    "DestinationRule": ("spec", "subsets", (), "labels"),
}
_POD_FIELDS = ("selector", "labelSelector", "podSelector", "endpointSelector", "fromEndpoints", "toEndpoints")


class _Selector(NamedTuple):
    holder: Resource
    path: Path
    picks: str  # a kind, or `_PODS`
    allowed: dict[str, list[str]]  # for each key, the values that satisfy it


class _Labelled:
    """The labels of all the items and of their pods at one moment."""

    def __init__(self, items: ResourceList) -> None:
        self._by_label: dict[tuple[str, str, str], list[tuple[Resource, dict[str, str]]]] = {}
        self._pods = {resource: pod_labels(resource) for resource in items}
        for resource in items:
            for kind, labels in ((resource.kind, resource.labels), (_PODS, self._pods[resource])):
                for key, value in labels.items():
                    self._by_label.setdefault((kind, key, value), []).append((resource, labels))

    def picks_pods(self, selector: _Selector, workload: Resource) -> bool:
        return all(self._pods[workload].get(key) in values for key, values in selector.allowed.items())

    def picked_by(self, selector: _Selector) -> Iterator[Resource]:
        groups = (
            [self._by_label.get((selector.picks, key, value), []) for value in values]
            for key, values in selector.allowed.items()
        )
        for group in min(groups, key=lambda lists: sum(map(len, lists)), default=[]):
            for resource, labels in group:
                if all(labels.get(key) in values for key, values in selector.allowed.items()):
                    yield resource


class SelectionBefore:
    def __init__(self, items: ResourceList) -> None:
        self.items = items
        self.labelled = _Labelled(items)
        self.selectors = {
            (each.holder, each.path): each for resource in items for each in _selectors(resource)
        }

    def report(self, labels: Mapping[str, str], at: Place) -> None:
        now = _Labelled(self.items)
        changed = []
        for selector in (each for resource in self.items for each in _selectors(resource)):
            old = self.selectors.get((selector.holder, selector.path))
            keys = [key for key in labels if old and key in old.allowed]
            was_picked = next(self.labelled.picked_by(old), None) if old and keys else None
            if old is None or was_picked is None:
                continue
            place = f"{format_path(selector.path)} of {selector.holder}"
            if next(now.picked_by(selector), None) is None:
                what = f"the pods of {was_picked}" if selector.picks == _PODS else was_picked
                message = (
                    f'{place} no longer picks {what}, since only one of the two gets the new "{keys[0]}"'
                )
                help = "use a key that no selector has, or change the selector too"
                field = _field_of(selector, keys[0])
                self.items.warn(
                    "selector-missed", message, at=at, help=help, resource=selector.holder, field=field
                )
            elif selector.path == ("spec", "selector") and selector.allowed != old.allowed:
                changed.append((old, selector, keys[0]))
        # Where a Service is misled, it says nothing new that the workloads' own selectors overlap.
        for kinds in (("Service",), ("DaemonSet", "Deployment", "StatefulSet")):
            if sum(
                self._report_widened(old, new, now, key, at)
                for old, new, key in changed
                if new.holder.kind in kinds
            ):
                break

    def _report_widened(self, old: _Selector, new: _Selector, now: _Labelled, key: str, at: Place) -> bool:
        holder = new.holder
        for workload in islice(now.picked_by(new), _MOST_COMPARED):
            if workload.namespace == holder.namespace and not self.labelled.picks_pods(old, workload):
                message = f'{holder} now also picks the pods of {workload}, since "{key}" told them apart'
                help = "use a key that no selector has"
                self.items.warn("selector-changed", message, at=at, help=help, resource=holder)
                return True
        return False


def _field_of(selector: _Selector, key: str) -> Path:
    """Return the field that a later patch would change to mend the selector."""
    node = dig(selector.holder.body, *selector.path)
    if key in node:
        return (*selector.path, key)
    return (*selector.path, "matchLabels" if dig(node, "matchLabels", key) else "matchExpressions")


def _selectors(resource: Resource) -> Iterator[_Selector]:
    if resource.kind in _PLAIN_SELECTORS:
        for path, pairs in values_at(resource.body, _PLAIN_SELECTORS[resource.kind]):
            yield _Selector(resource, path, _PODS, {key: [value] for key, value in string_map(pairs).items()})
    elif resource.kind != "CustomResourceDefinition":
        yield from _label_selectors(resource, resource.body, ())


def _label_selectors(resource: Resource, node: Any, path: Path) -> Iterator[_Selector]:
    if type(node) is dict and ("matchLabels" in node or "matchExpressions" in node):
        field = last_key(path)
        if picks := _PICKED_BY_FIELD.get(field) or (
            field in _POD_FIELDS and _PICKED_BY_KIND.get(resource.kind, _PODS)
        ):
            yield _Selector(resource, path, picks, _allowed(node))
        return
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if type(value) in (dict, list):
            yield from _label_selectors(resource, value, (*path, key))


def _allowed(selector: dict[str, Any]) -> dict[str, list[str]]:
    allowed = {key: [value] for key, value in string_map(selector.get("matchLabels")).items()}
    for expression in maps_at(selector, "matchExpressions"):
        if expression.get("operator") == "In" and type(values := expression.get("values")) is list:
            key, texts = text_of(expression.get("key")), [text_of(value) for value in values]
            allowed[key] = [text for text in texts if text in allowed.get(key, texts)]
    return allowed
