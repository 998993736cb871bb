"""The ResourceList of a validator that runs on a rendered cluster."""

from collections.abc import Iterable

from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource


class RenderedList(ResourceList):
    """A read-only list of the units' own objects, with the scopes that their builds found."""

    def __init__(self, resources: Iterable[Resource], results: list[Result]) -> None:
        super().__init__(results=results)
        self._order.update((resource, number) for number, resource in enumerate(resources))
