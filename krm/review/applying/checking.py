"""Report what goes wrong between rendering a cluster's units and having them applied."""

from collections.abc import Iterable, Iterator, Sequence

from krm.base.errors import InputError
from krm.gitops.core.applier import AppliedCluster, Applier, applier_of
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster
from krm.kyaml.nodes import go_json, to_json_data
from krm.model.items.results import Result
from krm.model.resources.annotation_names import LAST_APPLIED
from krm.model.resources.resource import Resource
from krm.review.applying.ordering import deadlocks

_MOST_ANNOTATION_BYTES = 262_144
# JSON takes at most six bytes for a character, as in \u003c.
_MOST_BYTES_PER_CHARACTER = 6


def check_applying(cluster: RenderedCluster, before: Sequence[Unit] = ()) -> list[Result]:
    appliers = [applier_of(unit) for unit in cluster.units]
    applied = AppliedCluster(cluster.units, cluster.objects, before)
    found = [
        (each, result)
        for each in appliers
        for result in (*each.faults(applied), *too_large(each, each.resources))
    ]
    found += deadlocks(appliers)
    return [result.silenced_by(applier.declaration.annotations) for applier, result in found]


def too_large(applier: Applier, resources: Iterable[Resource]) -> Iterator[Result]:
    for resource in resources:
        if applier.method(resource) != "client-side" or applier.why_never_applied(resource):
            continue
        if (size := _annotation_bytes(resource)) > _MOST_ANNOTATION_BYTES:
            message = (
                f"{resource} is too large for the client-side apply of {applier.unit}: "
                f"with its copy, its annotations take {size:,} bytes of {_MOST_ANNOTATION_BYTES:,}"
            )
            help, cause = applier.server_side_help, str(applier.unit)
            yield Result("error", "object-too-large", message, resource.at, help, resource, cause=cause)


def _annotation_bytes(resource: Resource) -> int:
    """Return the size of the annotations once they hold a copy of the object, or 0 if it is surely small."""
    if len(repr(resource.body)) * (_MOST_BYTES_PER_CHARACTER + 1) < _MOST_ANNOTATION_BYTES:
        return 0
    annotations = {key: text for key, text in resource.annotations.items() if key != LAST_APPLIED}
    try:
        body = to_json_data(resource.body)
    except InputError:  # reported when the unit is printed
        return 0
    body["metadata"]["annotations"] = annotations
    texts = *annotations, *annotations.values(), LAST_APPLIED, go_json(body), "\n"
    return sum(len(each.encode(errors="replace")) for each in texts)
