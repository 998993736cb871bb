"""Report the objects that are lost because their kind makes them look like an empty list."""

from collections.abc import Collection

from krm.base.source import Place
from krm.model.items.results import Result, silenced_codes
from krm.model.resources.resource import Resource


def dropped_warning(resource: Resource, at: Place, silenced: Collection[str] = ()) -> Result:
    is_silenced = "resource-dropped" in (*silenced, *silenced_codes(resource.annotations))
    message = f'{resource} is left out: a kind that ends in "List" is replaced by its items, and it has none'
    help = 'remove "items", or give the kind another name'
    return Result("info" if is_silenced else "warning", "resource-dropped", message, at, help)
