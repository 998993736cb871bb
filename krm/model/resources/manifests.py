"""Read a file of Kubernetes objects as kustomize does: lists unpacked, kind and name required."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import go_json, in_metadata, to_json_data
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import BadKey, Quoted, describe_type, is_null, parse_plain
from krm.model.resources.resource import Resource

_TEXT_AFTER_SEPARATOR = rb"\n---[ \t]*[^\s#].*\n"
_END_OF_NOTHING = rb"\n---[ \t]*(?:#[^\n]*|\r)?\n(?:[ \t]*(?:#[^\n]*|\r)?\n)*\.\.\.(?!\S)"


def read_resources(source: Source, dropped: list[Resource] | None = None) -> list[Resource]:
    """Return the objects of a file. Those that kustomize loses as empty lists are added to `dropped`."""
    documents = read_documents(source, one_merge_key=True)
    # Counting spares most builds the compiling of the pattern.
    has_longer_separator = source.data.count(b"\n---") > source.data.count(b"\n---\n")
    if has_longer_separator and (match := re.search(_TEXT_AFTER_SEPARATOR, source.data)):
        at = Place(source, mark=(source.data.count(b"\n", 0, match.start()) + 2, 1))
        raise InputError(
            "yaml-syntax", 'only a comment may follow "---"', at, "move the rest to the next line"
        )
    if b"\n..." in source.data and (match := re.search(_END_OF_NOTHING, source.data)):
        at = Place(source, mark=(source.data.count(b"\n", 0, match.end()) + 1, 1))
        raise InputError(
            "yaml-syntax", 'kustomize cannot read "..." after an empty document', at, "remove it"
        )
    resources = resources_from(documents, dropped=dropped)
    for resource in resources:
        if BadKey in map(type, resource.body):
            _stringify_top_keys(resource.body)
        if resource.kind.endswith("List"):
            to_json_data(resource.body)  # kustomize decodes it to look for items, and refuses repeated keys
    return resources


def _stringify_top_keys(body: dict[Any, Any]) -> None:
    """Turn keys such as `80` at the top of an object into text, as kustomize does."""
    for key in [key for key in body if type(key) is BadKey]:
        if key.text not in body and not is_null(parse_plain(key.text)):
            body[key.text] = body.pop(key)


def resources_from(
    documents: Iterable[tuple[Any, Place]],
    *,
    as_written: bool = False,
    dropped: list[Resource] | None = None,
) -> list[Resource]:
    """Return the objects that the documents hold, with lists unpacked.

    `as_written` keeps the spelling of a list's items, and objects that only look like a list. Otherwise
    those objects are lost, as in kustomize, and noted in `dropped`.
    """
    resources = []
    pending = deque(documents)
    if len(pending) == 1 and _is_wrapper(pending[0][0]):
        pending = deque(_items(*pending[0]))
    while pending:
        body, at = pending.popleft()
        if is_null(body) or body in ({}, []):
            continue
        if type(body) is not dict:
            raise InputError(
                "resource-invalid", f"expected a Kubernetes object, found {describe_type(body)}", at
            )
        resource = Resource(body, at)
        if not resource.kind.endswith("List"):
            require_identity(resource)
        elif "items" in body and (is_list(resource) or not as_written):
            if dropped is not None and not is_list(resource):
                dropped.append(resource)
            pending += (
                (item if as_written else _as_if_json(item), place) for item, place in _items(body, at)
            )
            continue
        resources.append(resource)
    return resources


def resources_in_lists(resources: Iterable[Resource]) -> Iterator[Resource]:
    """Yield the resources, with its items in place of each list. kpt hands a function a list whole."""
    for each in resources:
        yield from resources_from([(each.body, each.at)], as_written=True) if is_list(each) else [each]


def is_list(resource: Resource) -> bool:
    """Return whether the object is a list. One with a name and empty `items` needs the kind `List`."""
    has_items = resource.kind.endswith("List") and "items" in resource.body
    return has_items and (resource.kind == "List" or not resource.name or bool(resource.body["items"]))


def require_identity(resource: Resource) -> None:
    if not resource.kind:
        help = "every document needs kind and metadata.name; a patch or a values file is not a resource"
        if type(resource.body.get("resources")) is list:
            help = "if this is a kustomization, name its folder instead of the file"
        raise InputError("resource-invalid", "the object has no kind", resource.at, help)
    if not resource.name and not resource.kind.endswith("List"):
        if in_metadata(resource.body, "generateName"):
            message = (
                f"the {resource.kind} has metadata.generateName and no name, which kustomize does not support"
            )
            help = (
                "give it a metadata.name; for an Argo CD hook, add the annotation "
                "argocd.argoproj.io/hook-delete-policy: BeforeHookCreation"
            )
            raise InputError("resource-invalid", message, resource.at.child("metadata", "generateName"), help)
        help = (
            "name its folder instead of the file" if resource.kind in ("Kustomization", "Component") else ""
        )
        raise InputError("resource-invalid", f"the {resource.kind} has no metadata.name", resource.at, help)


def _as_if_json(node: Any) -> Any:
    """Return the node with all strings quoted: kustomize unpacks a list within a file by way of JSON."""
    if type(node) is dict:
        return {key: _as_if_json(value) for key, value in node.items()}
    if type(node) is list:
        return [_as_if_json(value) for value in node]
    value = None if is_null(node) else to_json_data(node)
    if isinstance(value, str):
        return Quoted(value)
    return parse_plain(go_json(value)) if type(value) is float else value


def _is_wrapper(body: Any) -> bool:
    return type(body) is dict and body.get("kind") in ("List", "ResourceList") and "items" in body


def _items(body: Any, at: Place) -> list[tuple[Any, Place]]:
    items = body["items"]
    if is_null(items):
        return []
    if type(items) is not list:
        raise InputError(
            "resource-invalid", f"items is {describe_type(items)}, not a list", at.child("items")
        )
    return [(item, at.child("items", index)) for index, item in enumerate(items)]
