"""Warn when a selector for another namespace's pods gains a label that those pods will not have."""

from collections.abc import Mapping

from krm.kyaml.model.nodes import dig
from krm.kyaml.model.source import Place
from krm.resources.fieldspec import fields_at
from krm.resources.resource import string_map
from krm.sdk import Resource, ResourceList

from .pods import workloads_selected

PEER_SELECTORS = ("/podSelector/matchLabels", "/labelSelector/matchLabels")


def report_foreign_selectors(
    items: ResourceList, resource: Resource, path: str, labels: Mapping[str, str], at: Place
) -> None:
    """Call before the labels are written to the field at `path`, which ends in one of `PEER_SELECTORS`."""
    peers_path, selector_field, _ = path.rsplit("/", 2)
    for parent, key in fields_at(resource, peers_path):
        for peer in parent[key] if type(parent[key]) is list else [parent[key]]:
            wanted = dig(peer, selector_field, "matchLabels")
            if type(wanted) is not dict or not (peer.get("namespaces") or "namespaceSelector" in peer):
                continue
            selector = string_map(wanted)
            # Pods among the items get the labels too, so a selector for them keeps working.
            if labels.items() <= selector.items() or workloads_selected(items, selector):
                continue
            pairs = ",".join(f"{key}={value}" for key, value in selector.items())
            place = f"{peers_path.replace('/', '.')} of {resource}"
            problem = f"is for pods of another namespace, and now also requires {', '.join(labels)}"
            message = f'the selector "{pairs}" in {place} {problem}'
            help = (
                "use includeTemplates instead of includeSelectors, or write this selector as matchExpressions"
            )
            items.warn("selector-changed", message, at=at, help=help, resource=resource)
