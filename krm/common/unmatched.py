"""Say why a selector picked nothing."""

import itertools

from krm.items.resource_list import ResourceList
from krm.kyaml.model.errors import nearest
from krm.resources.patterns import matches
from krm.resources.selector import Selector

_MOST_SUGGESTIONS = 50


def may_suggest(items: ResourceList) -> bool:
    """A suggestion costs a scan, so of many unmatched entries only the first get one."""
    return next(items.cached_across_steps("suggestions", itertools.count)) < _MOST_SUGGESTIONS


def nearest_to(items: ResourceList, selector: Selector) -> str:
    """Help that names the resource closest to what the selector asks for."""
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
        return f"the nearest is {f'{named[0].api_version} ' if other_type else ''}{named[0]}"
    name = nearest(selector.name, (resource.name for resource in same_kind))
    return f'did you mean the name "{name}"?' if name else "fix or remove the entry"
