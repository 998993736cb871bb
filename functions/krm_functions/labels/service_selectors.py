"""Warn when labelling a Service's selector takes the Service's endpoints away."""

from collections.abc import Mapping, Sequence

from krm.kyaml.model.nodes import dig
from krm.kyaml.model.source import Place
from krm.resources.fieldspec import FieldSpec, specs_for
from krm.resources.resource import string_map
from krm.sdk import Resource, ResourceList

from .pods import workloads_selected

_TEMPLATE_LABELS = "template/metadata/labels"


def report_service_selector(
    items: ResourceList, service: Resource, specs: Sequence[FieldSpec], labels: Mapping[str, str], at: Place
) -> None:
    """Call before the labels are written to the selector."""
    selector = string_map(dig(service.body, "spec", "selector"))
    if labels.items() <= selector.items() or dig(service.body, "spec", "type") == "ExternalName":
        return
    if not selector:
        if _has_own_endpoints(items, service):
            message = f"{service} gains a selector, so Kubernetes will overwrite its hand-written endpoints"
            help = "use includeTemplates instead of includeSelectors, or move the Service out of this layer"
            items.warn("selector-changed", message, at=at, help=help, resource=service)
        return
    for workload in workloads_selected(items, selector, custom_only=True):
        is_labelled = any(spec.path.endswith(_TEMPLATE_LABELS) for spec in specs_for(workload, specs))
        if not is_labelled and workload.namespace == service.namespace:
            message = (
                f"the selector of {service} gains {', '.join(labels)}, but the pods of {workload} do not"
            )
            help = (
                f"add the field spec {{kind: {workload.kind}, path: spec/{_TEMPLATE_LABELS}, create: true}}"
            )
            items.warn("selector-changed", message, at=at, help=help, resource=service)


def _has_own_endpoints(items: ResourceList, service: Resource) -> bool:
    def served() -> set[tuple[str, str]]:
        endpoints = (each for each in items if each.kind in ("Endpoints", "EndpointSlice"))
        return {
            (each.namespace, each.labels.get("kubernetes.io/service-name", each.name)) for each in endpoints
        }

    return (service.namespace, service.name) in items.cached_for_function("endpoints", served)
