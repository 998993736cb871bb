"""Read what helm prints as `helm install` reads it, for the releases of Flux and Argo CD."""

import re
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import dig, to_yaml11_data
from krm.kyaml.read.reader import read_documents
from krm.kyaml.scalars import BadKey, text_of
from krm.model.resources.manifests import require_identity
from krm.sdk import Resource
from krm.sdk.common.helm_host import REPEATED_KEY_MARK, TEMPLATE_MARK

_HEADER = re.compile(rb"^---\n# Source: (.*)\n", re.MULTILINE)


def installed_resources(output: bytes, at: Place) -> list[Resource]:
    """Return the objects as JSON's data, each marked with its template. A hook may have another's name."""
    resources = []
    parts = _HEADER.split(output)
    for header, text in zip(parts[1::2], parts[2::2], strict=True):
        template = header.decode(errors="replace")
        try:
            for document, _ in read_documents(Source(template, text)):
                marks = {TEMPLATE_MARK: template}
                if key := _repeated_key(document):
                    marks[REPEATED_KEY_MARK] = key
                for body in _objects([to_yaml11_data(document)]):
                    resources.append(resource := Resource(body, at))
                    require_identity(resource)
                    resource.marks = marks
        except InputError as error:
            raise InputError(error.code, f"in the output of {template}: {error.message}", at) from None
    return resources


def _repeated_key(node: Any) -> str:
    if type(node) is dict:
        own = (str(text_of(key)) for key in node if type(key) is BadKey and key.repeated)
        return next(own, "") or _repeated_key(list(node.values()))
    return next(filter(None, map(_repeated_key, node)), "") if type(node) is list else ""


def _objects(documents: list[Any]) -> list[dict[str, Any]]:
    objects = []
    for body in filter(None, documents):
        if type(body) is not dict:
            raise InputError("resource-invalid", "a document is not a Kubernetes object")
        if str(body.get("kind")).endswith("List") and "items" in body:
            objects += _objects(body["items"] if type(body["items"]) is list else [])
            continue
        if (prefix := dig(body, "metadata", "generateName")) and not body["metadata"].get("name"):
            body["metadata"]["name"] = f"{prefix}xxxxx"  # the server adds five random letters
        objects.append(body)
    return objects
