"""Remember what checks read from an object that no longer changes, since an editor checks it often."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import TypeVar

from krm.model.resources.resource import Resource

T = TypeVar("T")


def freeze(resources: Iterable[Resource]) -> None:
    """Promise that nothing will edit these objects any more."""
    for resource in resources:
        if resource.derived is None:
            resource.derived = {}


def once_if_frozen(read: Callable[[Resource], T]) -> Callable[[Resource], T]:
    """Decorate a function that depends on the object alone. Its callers must not edit what it returns."""

    @wraps(read)
    def remembering(resource: Resource) -> T:
        if (known := resource.derived) is None:
            return read(resource)
        if read not in known:
            known[read] = read(resource)
        value: T = known[read]
        return value

    return remembering
