"""Warn when a selector gets labels that the pods which it is for will not have."""

from collections.abc import Mapping, Sequence

from krm.base.source import Path, Place
from krm.kyaml.nodes import dig
from krm.model.resources.fieldspec import FieldSpec, fields_at, specs_for
from krm.model.resources.resource import string_map
from krm.sdk import Resource, ResourceList
from krm.sdk.common.outcomes.pods import Pods

_PEER_SELECTORS = ("/podSelector/matchLabels", "/labelSelector/matchLabels")
_TEMPLATE_LABELS = "template/metadata/labels"
_SET_BY_KUBERNETES = ("apps.kubernetes.io/", "batch.kubernetes.io/", "job-name", "statefulset.kubernetes.io/")


class Narrowing:
    """The check for narrowed selectors. Create it before any write, and `check` each resource in advance."""

    def __init__(
        self,
        items: ResourceList,
        pods: Pods,
        specs: Sequence[FieldSpec],
        labels: Mapping[str, str],
        at: Place,
    ) -> None:
        self.items = items
        self.pods = pods
        self.specs = specs
        self.labels = labels
        self.at = at
        holder = "" if items.has_kustomization else "a LabelTransformer with "
        self.use_templates = f"use {holder}includeTemplates instead of includeSelectors"

    def check(self, resource: Resource, specs: Sequence[FieldSpec]) -> None:
        """Check the selectors among `specs`, the fields of the resource that are about to get the labels."""
        for spec in specs:
            if spec.path.endswith(_PEER_SELECTORS):
                self._check_peers(resource, spec.path)
            elif spec.path == "spec/selector" and resource.kind == "Service":
                self._check_service(resource)
            elif spec.path == "spec/selector/matchLabels" and resource.kind == "PodDisruptionBudget":
                self._check_budget(resource, spec)

    def _check_budget(self, budget: Resource, spec: FieldSpec) -> None:
        selector = dig(budget.body, "spec", "selector")
        pairs = dig(selector, "matchLabels")
        if type(pairs) is dict or spec.create or dig(selector, "matchExpressions"):
            self._check_custom_pods(budget, string_map(pairs))
            return
        picks_all = type(selector) is dict and budget.version != "v1beta1"
        picked = "every pod of its namespace" if picks_all else "no pod"
        message = f"the selector of {budget} stays empty and picks {picked}: labels go only into matchLabels"
        help = 'write "selector: {matchLabels: {}}"'
        field = ("spec", "selector")
        self.items.warn("selector-missed", message, at=self.at, help=help, resource=budget, field=field)

    def _check_peers(self, resource: Resource, path: str) -> None:
        peers_path, field, _ = path.rsplit("/", 2)
        for parent, key in fields_at(resource, peers_path):
            for peer in parent[key] if type(parent[key]) is list else [parent[key]]:
                wanted = dig(peer, field, "matchLabels")
                if type(wanted) is dict:
                    is_foreign = bool(peer.get("namespaces")) or "namespaceSelector" in peer
                    self._check_peer(resource, peers_path.replace("/", "."), string_map(wanted), is_foreign)

    def _check_peer(self, resource: Resource, place: str, selector: dict[str, str], is_foreign: bool) -> None:
        if self.labels.items() <= selector.items():
            return
        if self.pods.are_picked_by(selector):  # they get the labels too, unless they are of a custom kind
            if resource.kind == "NetworkPolicy":
                self._check_custom_pods(resource, selector)
            return
        keys = ", ".join(self.labels)
        if is_foreign:
            problem = f"is for pods of another namespace, and now also requires {keys}"
        elif not selector and place == "spec":
            problem = f"was for all pods, and now only for those with {keys}"
        elif place.endswith((".from", ".to")) and any(
            selector.get(key, text) != text for key, text in self.labels.items()
        ):
            problem = "is for pods that are not in this layer, and is overwritten"
        else:
            return
        pairs = ",".join(f"{key}={value}" for key, value in selector.items())
        message = f'the selector "{pairs}" in {place} of {resource} {problem}'
        self._warn(resource, message, f"{self.use_templates}, or write this selector as matchExpressions")

    def _check_service(self, service: Resource) -> None:
        selector = string_map(dig(service.body, "spec", "selector"))
        if self.labels.items() <= selector.items() or dig(service.body, "spec", "type") == "ExternalName":
            return
        help = f"{self.use_templates}, or move the Service out of this layer"
        if not selector:
            if self._has_own_endpoints(service):
                message = (
                    f"{service} gains a selector, so Kubernetes will overwrite its hand-written endpoints"
                )
                self._warn(service, message, help)
        elif self._is_for_others(selector):
            keys = ", ".join(self.labels)
            message = f"the selector of {service} gains {keys}, but no pods that it picks are in this layer"
            self._warn(service, message, help, ("spec", "selector"))
        else:
            self._check_custom_pods(service, selector)

    def _is_for_others(self, selector: dict[str, str]) -> bool:
        """Return whether the selector is no stub for these labels to complete, and could have found pods."""
        own = [pair for pair in selector.items() if pair[0] not in self.labels]
        # Pods get more labels as they run, so one pair that fits is enough.
        if not own or any(
            key.startswith(_SET_BY_KUBERNETES) or self.pods.has(key, text) for key, text in own
        ):
            return False
        return bool(self.pods.labels) or self._may_have_operator()

    def _may_have_operator(self) -> bool:
        def has_custom_kinds() -> bool:
            return any("." in each.group and not each.group.endswith(".k8s.io") for each in self.items)

        return self.items.cached_for_function("custom kinds", has_custom_kinds)

    def _check_custom_pods(self, holder: Resource, selector: dict[str, str]) -> None:
        """Warn of picked pods that the labels pass over."""
        for workload in self.pods.custom_picked_by(selector):
            if workload.namespace != holder.namespace:
                continue
            is_labelled = any(
                spec.path.endswith(_TEMPLATE_LABELS) for spec in specs_for(workload, self.specs)
            )
            if not is_labelled and not self.labels.items() <= self.pods.labels[workload].items():
                keys = ", ".join(self.labels)
                message = f"the selector of {holder} gains {keys}, but the pods of {workload} do not"
                spec = f"{{kind: {workload.kind}, path: spec/{_TEMPLATE_LABELS}, create: true}}"
                self._warn(holder, message, f"add the field spec {spec}")

    def _has_own_endpoints(self, service: Resource) -> bool:
        def served() -> set[tuple[str, str]]:
            endpoints = (each for each in self.items if each.kind in ("Endpoints", "EndpointSlice"))
            return {
                (each.namespace, each.labels.get("kubernetes.io/service-name", each.name))
                for each in endpoints
            }

        return (service.namespace, service.name) in self.items.cached_for_function("endpoints", served)

    def _warn(self, resource: Resource, message: str, help: str, field: Path = ()) -> None:
        self.items.warn("selector-changed", message, at=self.at, help=help, resource=resource, field=field)
