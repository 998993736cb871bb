"""Decide whether the `matchConstraints` of a policy, or the `matchResources` of a binding, take an object."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.model.cluster.pods import matches_labels
from krm.model.resources.resource import Resource, string_map

NAME_LABEL = "kubernetes.io/metadata.name"


class Request(NamedTuple):
    """The creation of one object."""

    resource: Resource
    plural: str
    is_namespaced: bool
    namespace_labels: Mapping[str, str] | None
    """None if the Namespace is not in sight."""


def plural_of(kind: str) -> str:
    """Return the resource name of a kind, by the rule that kubectl guesses with."""
    name = kind.lower()
    if name == "endpoints":
        return name
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"


def matches(match: Any, request: Request) -> bool | None:
    """Return whether the request is matched, or None if that hangs on a Namespace that is not in sight."""
    rules = maps_at(match, "resourceRules")
    if (
        (rules and not any(_takes(rule, request) for rule in rules))
        or any(_takes(rule, request) for rule in maps_at(match, "excludeResourceRules"))
        or not matches_labels(dig(match, "objectSelector"), request.resource.labels)
    ):
        return False
    resource, selector = request.resource, dig(match, "namespaceSelector")
    if request.plural == "namespaces":
        return matches_labels(selector, resource.labels | {NAME_LABEL: resource.name})
    if not request.is_namespaced:
        return True
    keys = {*string_map(dig(selector, "matchLabels"))}
    keys.update(text_at(each, "key") for each in maps_at(selector, "matchExpressions"))
    if request.namespace_labels is None and keys - ({NAME_LABEL} if resource.namespace else set()):
        return None
    return matches_labels(selector, {**(request.namespace_labels or {}), NAME_LABEL: resource.namespace})


def _takes(rule: Map, request: Request) -> bool:
    resource = request.resource
    wanted = {
        "resources": (request.plural, "*/*", f"{request.plural}/*"),
        "apiGroups": (resource.group,),
        "apiVersions": (resource.version,),
        "operations": ("CREATE",),
    }
    for field, values in wanted.items():
        listed = rule.get(field)
        if type(listed) is not list or not any(each in listed for each in ("*", *values)):
            return False
    names, other_scope = rule.get("resourceNames"), "Cluster" if request.is_namespaced else "Namespaced"
    return rule.get("scope") != other_scope and (
        type(names) is not list or not names or resource.name in names
    )
