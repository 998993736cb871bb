"""Find the workloads among the items whose pods a selector picks."""

from krm.kyaml.model.nodes import dig
from krm.resources.resource import string_map
from krm.sdk import Resource, ResourceList

_TEMPLATES = (("spec", "template"), ("spec", "jobTemplate", "spec", "template"))
Pods = dict[tuple[str, str], list[tuple[Resource, dict[str, str]]]]


def workloads_selected(
    items: ResourceList, selector: dict[str, str], *, custom_only: bool = False
) -> list[Resource]:
    """Pods have the labels that they had at the first call in a row of `labels` steps."""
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
        for template in [()] if resource.kind == "Pod" else _TEMPLATES:
            labels = string_map(dig(resource.body, *template, "metadata", "labels"))
            for pair in labels.items():
                pods.setdefault(pair, []).append((resource, labels))
    return pods
