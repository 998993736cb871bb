"""The annotations of `buildMetadata`, which say where a resource came from and what changed it."""

from collections.abc import Iterable
from contextlib import suppress

from krm.base.source import Source
from krm.kyaml.nodes import Map, in_metadata, map_at
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import describe_type, text_of
from krm.kyaml.write.writer import format_faithful
from krm.model.resources.annotation_names import ORIGIN, TRANSFORMATIONS
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import Origin
from krm.orchestrator.operations import Author
from krm.sdk import InputError, ResourceList
from krm.sdk.common.linked_pairs import cut_links

_FIRST_FIELDS = ("path: ", "repo: ", "configuredIn: ")


def stamp_origin(resources: Iterable[Resource], origin: Origin | Author) -> None:
    text = format_faithful([_described(origin)])
    for resource in resources:
        _annotate(resource, ORIGIN, text)


def stamp_step(items: ResourceList, author: Author, *, list_transformation: bool) -> None:
    """Record a step in the origin and transformation annotations.

    A transformer is the origin of what has none, and a transformation of the rest.
    """
    text = format_faithful([[_described(author)]]) if list_transformation else ""
    # Without that list, a second stamp changes nothing in a resource that no step has had since.
    resources = list(items) if list_transformation else items.journal.take(ORIGIN)
    items.journal.note(resources, by=ORIGIN)
    for resource in resources:
        resource.stringify_annotations()
        cut_links(resource, only_at="metadata/annotations")
        annotations = resource.annotations
        if ORIGIN not in annotations:
            stamp_origin([resource], author)
            continue
        _earlier_stamp(resource, ORIGIN, dict)
        earlier = _earlier_stamp(resource, TRANSFORMATIONS, list)
        if list_transformation:
            _annotate(resource, TRANSFORMATIONS, earlier + text)


def _earlier_stamp(resource: Resource, key: str, shape: type) -> str:
    """Return the text of a stamp. Refuse one that a patch has turned into something else."""
    text: str = in_metadata(resource.body, "annotations").get(key, "")
    if not text or (text.endswith("\n") and text.removeprefix("- ").startswith(_FIRST_FIELDS)):
        return text
    with suppress(InputError):
        document, _ = read_document(Source("", text.encode()))
        if document is None or type(document) is shape:
            return format_faithful([document]) if document else ""
    message = f"the annotation {key} of {resource} must hold {describe_type(shape())} in YAML"
    at = resource.place_of(("metadata", "annotations", key))
    raise InputError("field-type", message, at, "leave it to buildMetadata")


def _annotate(resource: Resource, key: str, text: str) -> None:
    resource.set_metadata("annotations", map_at(resource.body, "metadata", "annotations") | {key: text})


def take_origin(config: Resource) -> Origin | None:
    """Remove the origin of a function's config, and return it."""
    annotations = config.annotations
    if ORIGIN not in annotations:
        return None
    fields, _ = read_document(Source("", annotations.pop(ORIGIN).encode()))
    config.set_metadata("annotations", annotations)
    return (
        Origin(*(text_of(fields.get(name, "")) for name in Origin._fields)) if type(fields) is dict else None
    )


def _described(origin: Origin | Author) -> Map:
    if isinstance(origin, Origin):
        return _present(origin._asdict())
    by = {
        "apiVersion": origin.api_version,
        "kind": origin.kind,
        "name": origin.name,
        "namespace": origin.namespace,
    }
    path, repo, ref = origin.origin
    return _present({"repo": repo, "ref": ref, "configuredIn": path, "configuredBy": _present(by)})


def _present(fields: Map) -> Map:
    return {key: value for key, value in fields.items() if value}
