"""A ResourceList as text: the one document that goes into a function, and the one that comes out.

text = format_envelope([annotated(resource.body, state_annotations(resource))], config=config)
envelope = read_envelope(Source("output", stdout))
"""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import Map, map_at
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import describe_type, is_null
from krm.kyaml.write.writer import format_faithful
from krm.model.resources.resource import Resource

API_VERSION = "config.kubernetes.io/v1"
KIND = "ResourceList"


class Envelope(NamedTuple):
    """A ResourceList that was read. The items still have all their annotations."""

    items: list[Resource]
    config: Map | None
    results: list[Map]
    at: Place


def is_envelope(document: Any) -> bool:
    return type(document) is dict and document.get("kind") == KIND


def read_envelope(source: Source) -> Envelope:
    documents = read_documents(source)
    if len(documents) != 1 or not is_envelope(documents[0][0]):
        raise InputError("resource-list-invalid", "expected one ResourceList", Place(source))
    return open_envelope(*documents[0])


def open_envelope(document: Map, at: Place) -> Envelope:
    bodies = _field(document, "items", list, at) or []
    items = [as_resource(body, at.child("items", index)) for index, body in enumerate(bodies)]
    results = document.get("results")
    if type(results) is dict:  # the shape before v1
        results = results.get("items")
    results = [each for each in results if type(each) is dict] if type(results) is list else []
    return Envelope(items, _field(document, "functionConfig", dict, at), results, at)


def as_resource(body: Any, at: Place) -> Resource:
    if type(body) is not dict:
        raise InputError("resource-invalid", f"expected a Kubernetes object, found {describe_type(body)}", at)
    return Resource(body, at)


def format_envelope(
    bodies: Iterable[Map], *, config: Map | None = None, results: Iterable[Map] = (), exact: bool = False
) -> str:
    document: Map = {"apiVersion": API_VERSION, "kind": KIND, "items": list(bodies)}
    if config is not None:
        document["functionConfig"] = config
    if results := list(results):
        document["results"] = results
    return format_faithful([document], exact=exact)


def annotated(body: Map, annotations: Mapping[str, Any]) -> Map:
    """Return a shallow copy of `body` with more annotations."""
    if not annotations:
        return body
    metadata = map_at(body, "metadata")
    return body | {"metadata": metadata | {"annotations": {**map_at(metadata, "annotations"), **annotations}}}


def _field(document: Map, key: str, expected: type, at: Place) -> Any:
    value = document.get(key)
    if is_null(value):
        return None
    if type(value) is not expected:
        message = f"{key} must be {describe_type(expected())}, not {describe_type(value)}"
        raise InputError("resource-list-invalid", message, at.child(key))
    return value
