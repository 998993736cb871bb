"""Find the workloads whose pods a selector picks."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from krm.kyaml.nodes import dig, in_metadata
from krm.model.resources.resource import Resource, string_map

_Index = dict[tuple[str, str], list[Resource]]


class Pods:
    """The labels of the pods that some resources make, as they are when this is made."""

    def __init__(self, resources: Iterable[Resource]) -> None:
        self.labels = {each: labels for each in resources if (labels := pod_labels(each))}

    @cached_property
    def _by_pair(self) -> _Index:
        return _indexed(self.labels.items())

    @cached_property
    def _custom_by_pair(self) -> _Index:
        return _indexed(each for each in self.labels.items() if "." in each[0].group)

    def has(self, key: str, text: str) -> bool:
        """Return whether any of the pods has this label."""
        return (key, text) in self._by_pair

    def are_picked_by(self, selector: Mapping[str, str]) -> bool:
        """Return whether some pods have all of the selector's pairs."""
        return next(self._picked(selector, self._by_pair), None) is not None

    def custom_picked_by(self, selector: Mapping[str, str]) -> Iterable[Resource]:
        """Return the workloads of custom kinds whose pods the selector picks."""
        return self._picked(selector, self._custom_by_pair) if self._custom_by_pair else ()

    def _picked(self, selector: Mapping[str, str], index: _Index) -> Iterator[Resource]:
        rarest = min([index.get(pair, []) for pair in selector.items()], key=len, default=[])
        return (each for each in rarest if selector.items() <= self.labels[each].items())


def _indexed(workloads: Iterable[tuple[Resource, dict[str, str]]]) -> _Index:
    found: _Index = {}
    for workload, labels in workloads:
        for pair in labels.items():
            found.setdefault(pair, []).append(workload)
    return found


def pod_labels(resource: Resource) -> dict[str, str]:
    """Return the labels of a Pod, or of the pods that a workload makes."""
    spec = resource.body.get("spec")
    if resource.kind == "Pod":
        return resource.labels
    if type(spec) is not dict:
        return {}
    template = dig(spec, "jobTemplate", "spec", "template") if "jobTemplate" in spec else spec.get("template")
    return string_map(in_metadata(template, "labels")) if type(template) is dict else {}
