"""Learn about types from the `crds` and `openapi` of a function's config."""

from krm.base.errors import InputError
from krm.kyaml.read.reader import read_document, read_documents
from krm.kyaml.scalars import text_of
from krm.model.resources.manifests import resources_from
from krm.model.schema.kustomize_types import KUBERNETES_VERSION
from krm.model.schema.types import Schema
from krm.sdk.declaration.config import Config

_OPENAPI_SECTIONS = frozenset(("components", "definitions", "paths"))


def add_schema_hints(schema: Schema, config: Config) -> None:
    """Add what the config says to the schema. The files that it names must be inlined."""
    if config.openapi and dict(config.openapi) != {"version": KUBERNETES_VERSION}:
        _add_openapi(schema, config)
    for index, entry in enumerate(config.crds):
        at = config.at.child("crds", index)
        documents = read_documents(config.inlined[entry]) if isinstance(entry, str) else [(entry, at)]
        objects = ((each, place) for each, place in documents if type(each) is dict and "kind" in each)
        if not schema.add_crds(resources_from(objects), listed=True):
            subject = f'"{entry}"' if isinstance(entry, str) else "this entry"
            raise InputError("crd-missing", f"{subject} holds no CustomResourceDefinition", at)


def _add_openapi(schema: Schema, config: Config) -> None:
    document, at = dict(config.openapi or {}), config.at.child("openapi")
    if document.keys() == {"path"}:
        document, at = read_document(config.inlined[text_of(document["path"])])
    if type(document) is not dict or _OPENAPI_SECTIONS.isdisjoint(document):
        message = "this is no OpenAPI document: it has no paths, definitions or components"
        help = 'write "openapi: {path: FILE}", with the output of: kubectl get --raw /openapi/v2'
        raise InputError("openapi-invalid", message, at, help)
    schema.add_openapi(document, at)
