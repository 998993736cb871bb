"""Say why an entry reached nothing, and how to make it reach."""

import itertools

from krm.items.resource_list import ResourceList
from krm.kyaml.model.errors import nearest
from krm.kyaml.model.source import Path
from krm.resources.patterns import matches
from krm.resources.resource import Resource
from krm.resources.selector import Selector

_MOST_SUGGESTIONS = 50


def may_suggest(items: ResourceList) -> bool:
    """Return whether to look for a suggestion. That costs a scan, so only the first entries get one."""
    return next(items.cached_across_steps("suggestions", itertools.count)) < _MOST_SUGGESTIONS


def configurations_help(table: str, resource: Resource, path: Path) -> str:
    """Return help that adds the field to one of kustomize's tables."""
    spec = "/".join(part.replace("/", "\\/") for part in path if isinstance(part, str))
    return f"add to a file under configurations:\n  {table}:\n  - {{kind: {resource.kind}, path: {spec}}}"


def nearest_to(items: ResourceList, selector: Selector) -> str:
    """Return help that names the resource closest to what the selector asks for."""
    if not may_suggest(items):
        return "fix or remove the entry"
    same_kind = items.select(Selector(kind=selector.kind))
    if not same_kind:
        kind = nearest(selector.kind, dict.fromkeys(resource.kind for resource in items), cutoff=0.8)
        return f'did you mean the kind "{kind}"?' if kind else "fix or remove the entry"
    named = items.select(Selector(kind=selector.kind, name=selector.name))
    if named:
        other_type = not matches(selector.group, named[0].group) or not matches(
            selector.version, named[0].version
        )
        found = f"the nearest is {f'{named[0].api_version} ' if other_type else ''}{named[0]}"
        if not _mismatches(selector, named[0]) and (selector.label_selector or selector.annotation_selector):
            return f"{found}; a selector sees its own metadata as it is at this step, not that of its pods"
        return found
    name = nearest(selector.name, (resource.name for resource in same_kind))
    if not name:
        return "fix or remove the entry"
    meant = next(resource for resource in same_kind if resource.name == name)
    wrong = [
        f'the {field} "{text}"' if text else f"no {field}" for field, text in _mismatches(selector, meant)
    ]
    return "did you mean " + " and ".join([f'the name "{name}"', *wrong]) + "?"


def _mismatches(selector: Selector, resource: Resource) -> list[tuple[str, str]]:
    """Return each field besides kind and name that the selector has wrong, with the resource's value."""
    values = {"group": resource.group, "version": resource.version, "namespace": resource.effective_namespace}
    return [(field, text) for field, text in values.items() if not matches(getattr(selector, field), text)]
