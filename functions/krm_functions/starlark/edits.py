"""Apply what a script did to plain copies of the items, so that untouched values keep their spelling."""

from collections.abc import Sequence
from typing import Any

from krm.sdk import Config, Resource, ResourceList

Body = dict[str, Any]


def take_over(
    items: ResourceList,
    given: dict[Resource, Body],
    output: Sequence[tuple[int | None, Body]],
    config: Config,
) -> None:
    """Make `output` the items. Each has the index of the given item that it is, unless the script made it."""
    resources = list(given)
    returned = {resources[index] for index, _ in output if index is not None}
    # A script may return a copy in place of an item.
    dropped = {_identity(resource): resource for resource in resources if resource not in returned}
    kept = []
    for index, body in output:
        new = Resource(body, config.at)
        if resource := dropped.pop(_identity(new), None) if index is None else resources[index]:
            resource.body = _edited(resource.body, given[resource], body)
            resource.read_identity()
        else:
            new.body = _edited(None, None, body)
        kept.append(resource or new)
    read_only = set(items.read_only)
    items.replace_all(resource for resource in kept if resource not in read_only)


def _identity(resource: Resource) -> tuple[str, ...]:
    return resource.api_version, resource.kind, resource.namespace, resource.name


def _edited(node: Any, old: Any, new: Any) -> Any:
    """Return `node`, whose plain copy was `old`, changed to equal `new`. As in kpt, new keys are sorted."""
    if _is_same(old, new):
        return node
    if type(new) is dict:
        node, old = (node, old) if type(old) is dict else ({}, {})
        keys = [*(key for key in old if key in new), *sorted(new.keys() - old.keys())]
        return {key: _edited(node.get(key), old.get(key), new[key]) for key in keys}
    if type(new) is list:
        pairs = list(zip(node, old, strict=True)) if type(old) is list else []
        if len(pairs) == len(new):
            return [_edited(*pair, element) for pair, element in zip(pairs, new, strict=True)]
        unchanged = {repr(plain): written for written, plain in pairs}
        return [unchanged.pop(repr(each), None) or _edited(None, None, each) for each in new]
    return new


def _is_same(old: Any, new: Any) -> bool:
    return bool(old == new) and repr(old) == repr(new)  # `==` alone takes 1 for true
