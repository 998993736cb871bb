"""Find the workloads among the items whose pods a selector picks."""

from krm.kyaml.model.nodes import Map, dig, in_metadata
from krm.resources.resource import string_map
from krm.sdk import Resource, ResourceList

Pods = dict[tuple[str, str], list[tuple[Resource, dict[str, str]]]]


def workloads_selected(
    items: ResourceList, selector: dict[str, str], *, custom_only: bool = False
) -> list[Resource]:
    """Return the workloads whose pods the selector picked at the first call in a row of `labels` steps."""
    pods = items.cached_for_function(("pods", custom_only), lambda: _pods_by_label(items, custom_only))
    if not pods:
        return []
    rarest = min((pods.get(pair, []) for pair in selector.items()), key=len, default=[])
    return [workload for workload, labels in rarest if selector.items() <= labels.items()]


def _pods_by_label(items: ResourceList, custom_only: bool) -> Pods:
    pods: Pods = {}
    for resource in items:
        if custom_only and "." not in resource.group:
            continue
        labels = pod_labels(resource)
        for pair in labels.items():
            pods.setdefault(pair, []).append((resource, labels))
    return pods


def pod_labels(resource: Resource) -> dict[str, str]:
    """Return the labels of a Pod, or of the pods that a workload makes."""
    holder = resource.body if resource.kind == "Pod" else pod_template(resource)
    return string_map(in_metadata(holder, "labels")) if holder else {}


def pod_template(resource: Resource) -> Map | None:
    spec = resource.body.get("spec")
    if type(spec) is not dict:
        return None
    template = dig(spec, "jobTemplate", "spec", "template") if "jobTemplate" in spec else spec.get("template")
    return template if type(template) is dict else None
