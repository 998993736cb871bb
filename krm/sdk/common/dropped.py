"""Report the objects that are lost because their kind makes them look like an empty list."""

from krm.base.source import Place
from krm.model.items.results import Result
from krm.model.resources.resource import Resource


def dropped_warning(resource: Resource, at: Place) -> Result:
    message = f'{resource} is left out: a kind that ends in "List" is replaced by its items, and it has none'
    help = 'remove "items", or give the kind another name'
    return Result("warning", "resource-dropped", message, at, help).silenced_by(resource.annotations)
