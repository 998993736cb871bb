"""`--check-images`: report the images and chart versions that their servers do not have."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from krm.base.errors import InputError
from krm.base.source import Path, Place
from krm.gitops.charts.fetch.lookups import Lookups, image_reference
from krm.gitops.charts.references import NotPublished, RemoteChart
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.review.images import images_in

_CONTAINER_LISTS = ("containers", "initContainers", "ephemeralContainers")
_INJECTED = "auto"  # Istio's webhook replaces this image


class _Use(NamedTuple):
    reference: RemoteChart
    subject: str
    code: str
    at: Place
    resource: Resource
    field: Path = ()
    is_certain: bool = True
    """False where a chart or an operator may still add a registry or a prefix."""


def unpublished(units: Sequence[Unit], before: Sequence[Unit], repository: Repository) -> list[Result]:
    """Return what is missing or got no answer. What the units of `before` use too is not asked for."""
    old = {use.reference for use in _uses(before)}
    uses = [use for use in _uses(units) if use.reference not in old]
    faults = repository.shared(Lookups, Lookups).faults(use.reference for use in uses)
    return [_result(use, faults[use.reference]) for use in uses if use.reference in faults]


def _uses(units: Sequence[Unit]) -> Iterator[_Use]:
    expanded = {unit.declaration for unit in units if unit.is_complete}  # these show their real images
    for unit in units:
        for chart, at in unit.charts:
            if isinstance(chart, RemoteChart) and "${" not in str(chart):
                yield _Use(chart, f"the chart {chart}", "chart-missing", at, unit.declaration)
        for resource in unit.resources or ():
            if resource not in expanded and not resource.is_local_config:
                yield from _images_of(resource)


def _images_of(resource: Resource) -> Iterator[_Use]:
    for path, image in images_in(resource.body):
        is_container = len(path) > 2 and path[-3] in _CONTAINER_LISTS and type(path[-2]) is int
        is_certain = is_container and "values" not in path
        is_pulled = image != _INJECTED and dig(resource.body, *path[:-1], "imagePullPolicy") != "Never"
        # Elsewhere, a name without a tag may get it from another field, or be no container's image at all.
        if (
            is_pulled
            and (is_certain or ":" in image.rpartition("/")[2])
            and (found := image_reference(image))
        ):
            at = resource.at.child(*path)
            yield _Use(found, f"the image {image}", "image-missing", at, resource, path, is_certain)


def _result(use: _Use, fault: InputError) -> Result:
    if isinstance(fault, NotPublished):
        message = f"{use.subject} does not exist: {fault.message}"
        result = Result("error" if use.is_certain else "warning", use.code, message, cause=str(use.reference))
    else:
        message = f"{use.subject} is not checked: {fault.message}"
        cause = f"{urlsplit(use.reference.url).hostname} {fault.message}"
        result = Result("warning" if use.is_certain else "info", "image-unchecked", message, cause=cause)
    return result._replace(at=use.at, help=fault.help, resource=use.resource, field=use.field)
