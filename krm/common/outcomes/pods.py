"""Find the workloads whose pods a selector picks."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from krm.kyaml.model.nodes import dig, in_metadata
from krm.resources.resource import Resource, string_map


class Pods:
    """The labels of the pods that some resources make, as they are when this is made."""

    def __init__(self, resources: Iterable[Resource]) -> None:
        self.labels = {each: labels for each in resources if (labels := pod_labels(each))}

    @cached_property
    def _by_pair(self) -> dict[tuple[str, str], list[Resource]]:
        found: dict[tuple[str, str], list[Resource]] = {}
        for workload, labels in self.labels.items():
            for pair in labels.items():
                found.setdefault(pair, []).append(workload)
        return found

    def has(self, key: str, text: str) -> bool:
        """Return whether any of the pods has this label."""
        return (key, text) in self._by_pair

    def picked_by(self, selector: Mapping[str, str]) -> list[Resource]:
        """Return the workloads whose pods have all of the selector's pairs."""
        rarest = min([self._by_pair.get(pair, []) for pair in selector.items()], key=len, default=[])
        return [each for each in rarest if selector.items() <= self.labels[each].items()]


def pod_labels(resource: Resource) -> dict[str, str]:
    """Return the labels of a Pod, or of the pods that a workload makes."""
    spec = resource.body.get("spec")
    if resource.kind == "Pod":
        return resource.labels
    if type(spec) is not dict:
        return {}
    template = dig(spec, "jobTemplate", "spec", "template") if "jobTemplate" in spec else spec.get("template")
    return string_map(in_metadata(template, "labels")) if type(template) is dict else {}
