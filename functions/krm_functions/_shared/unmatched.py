"""Say why an entry reached nothing, and how to make it reach."""

import itertools
import re

from krm.base.source import Path, Place
from krm.base.suggestion import Suggestion, nearest
from krm.model.items.resource_list import ResourceList
from krm.model.resources.patterns import matches
from krm.model.resources.resource import Resource
from krm.model.resources.selector import Selector

FIX_OR_REMOVE = "fix or remove the entry"
_MOST_SUGGESTIONS = 50
_NOT_MOVED_YET = "which has no namespace at this step; leave the namespace out"


def may_suggest(items: ResourceList) -> bool:
    """Return whether to look for a suggestion. That costs a scan, so only the first entries get one."""
    return next(items.cached_across_steps("suggestions", itertools.count)) < _MOST_SUGGESTIONS


def field_spec_help(opening: str, resource: Resource, path: Path) -> str:
    """Return help that adds the field to a list of field specs. `opening` says which."""
    spec = "/".join(part.replace("/", "\\/") for part in path if isinstance(part, str))
    return f"{opening}\n  - {{kind: {resource.kind}, path: {spec}}}"


def report_unmatched(items: ResourceList, code: str, message: str, selector: Selector, at: Place) -> None:
    """Report a selector that picks nothing. It may be for whatever comes, or for what has gone."""
    near_miss = nearest_to(items, selector)
    is_for_one = re.fullmatch(r"[\w.:-]+", selector.name)
    is_conditional = selector.label_selector or selector.annotation_selector
    is_suspicion = not near_miss or bool(is_conditional and not is_for_one)
    items.warn(code, message, at=at, help=near_miss or FIX_OR_REMOVE, is_suspicion=is_suspicion)


def nearest_to(items: ResourceList, selector: Selector) -> str:
    """Return help that names the resource closest to what the selector asks for, or nothing."""
    if not may_suggest(items):
        return ""
    same_kind = items.select(Selector(kind=selector.kind))
    if not same_kind:
        kind = nearest(selector.kind, dict.fromkeys(resource.kind for resource in items), cutoff=0.8)
        if not kind:
            return ""
        return Suggestion(selector.kind, kind, f'did you mean the kind "{kind}"?')
    named = items.select(Selector(kind=selector.kind, name=selector.name))
    if named:
        other_type = not matches(selector.group, named[0].group) or not matches(
            selector.version, named[0].version
        )
        found = f"the nearest is {f'{named[0].api_version} ' if other_type else ''}{named[0]}"
        if "/" in selector.version:
            return f"{found}; give group and version apart"
        if selector.namespace and not named[0].namespace:
            return f"{found}, {_NOT_MOVED_YET}"
        if not _mismatches(selector, named[0]) and (selector.label_selector or selector.annotation_selector):
            return f"{found}; a selector sees its own metadata as it is at this step, not that of its pods"
        return found
    if cause := _cause_of_wrong_name(selector.name, same_kind):
        return cause
    name = nearest(selector.name, (resource.name for resource in same_kind))
    if not name:
        return ""
    meant = next(resource for resource in same_kind if resource.name == name)
    wrong = [
        f'the {field} "{text}"' if text else f"no {field}" for field, text in _mismatches(selector, meant)
    ]
    return Suggestion(
        selector.name, name, "did you mean " + " and ".join([f'the name "{name}"', *wrong]) + "?"
    )


def help_for_id(items: ResourceList, wanted: Resource) -> str:
    """Return help for a merge patch whose own id names no resource."""
    same_kind = [each for each in items.index.exact(kind=wanted.kind) if each.kind == wanted.kind]
    for each in same_kind:
        if all(name.name != wanted.name for name in each.names):
            continue
        if each.api_version != wanted.api_version:
            text = f"{each} has the apiVersion {each.api_version}, and the patch must have the same"
            return Suggestion(wanted.api_version, each.api_version, text)
        if not each.namespace:
            return f"the nearest is {each}, {_NOT_MOVED_YET}"
        return f'give the patch the namespace "{each.namespace}", or give its entry a target'
    return items.help_for_missing(wanted)


def _cause_of_wrong_name(name: str, resources: list[Resource]) -> str:
    """Return why a target's name misses, if it is a shell's pattern or was a resource's name for a while."""
    if re.search(r"(?<![.\])])\*", name):
        pattern = name.replace("*", ".*")
        if re.fullmatch(r"[-\w*]+", name) and any(matches(pattern, each.name) for each in resources):
            return f'a name is a regular expression; write "{pattern}"'
    for each in resources:
        if any(former.name == name for former in each.previous[1:]):
            return f'a target sees only the first name and the last: "{each.original.name}" or "{each.name}"'
    return ""


def _mismatches(selector: Selector, resource: Resource) -> list[tuple[str, str]]:
    """Return each field besides kind and name that the selector has wrong, with the resource's value."""
    values = {"group": resource.group, "version": resource.version, "namespace": resource.effective_namespace}
    return [(field, text) for field, text in values.items() if not matches(getattr(selector, field), text)]
