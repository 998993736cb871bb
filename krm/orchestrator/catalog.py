"""The catalog of functions, in the format of KEP-2906: written from the registry, and read for its images."""

import inspect
from importlib.resources import files
from typing import Any

import krm_functions
from krm import __version__
from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import Map, dig
from krm.kyaml.read.reader import read_document
from krm.kyaml.write.writer import format_faithful
from krm.model.typed.json_schema import schema_of
from krm.orchestrator.installed import load_all
from krm.sdk import Function
from krm.sdk.declaration.config import API_VERSION

# No registry answers there, so an image that was never built cannot be pulled from a stranger instead.
DEFAULT_PREFIX = "localhost/krm"
_GROUP, _VERSION = API_VERSION.split("/")
_KINDS = ("KRMFunctionCatalog", "Catalog")  # the KEP uses both
# Only `krm build` sets these.
_INTERNAL_FIELDS = ("typeHints", "inlined")


def image_name(function: str, prefix: str = DEFAULT_PREFIX, tag: str = "") -> str:
    return f"{prefix.removesuffix('/')}/{function}:{tag or __version__}"


def format_catalog(prefix: str = DEFAULT_PREFIX, tag: str = "") -> str:
    """Return the catalog of the built-in functions and of those that installed packages add."""
    definitions = [_built_in_definition(name, image_name(name, prefix, tag)) for name in krm_functions.NAMES]
    for plugin, function in load_all():
        image = image_name(function.name, prefix, tag or plugin.version)
        summary = " ".join((inspect.getdoc(function.body) or function.name).split("\n\n")[0].split())
        definitions.append(_definition(function, image, summary, plugin.package, {}))
    catalog = {
        "apiVersion": "config.kubernetes.io/v1alpha1",
        "kind": _KINDS[0],
        "metadata": {"name": "krm"},
        "spec": {"krmFunctions": definitions},
    }
    return "# Printed by `krm catalog`.\n" + format_faithful([catalog])


def read_images(source: Source) -> dict[str, str]:
    """Return the image for each config kind of ours that a catalog lists."""
    catalog, at = read_document(source)
    definitions = dig(catalog, "spec", "krmFunctions")
    if dig(catalog, "kind") not in _KINDS or type(definitions) is not list:
        message = f"expected a {_KINDS[0]} with a list in spec.krmFunctions"
        raise InputError("catalog-invalid", message, at, '"krm catalog" prints one')
    images: dict[str, str] = {}
    for definition in definitions:
        if dig(definition, "group") == _GROUP and (image := _image_of(definition)):
            images.setdefault(str(dig(definition, "names", "kind")), image)
    return images


def _image_of(definition: Map) -> str:
    versions = definition.get("versions")
    ours = [each for each in versions if dig(each, "name") == _VERSION] if type(versions) is list else []
    # The KEP's schema has the runtime in each version, and its examples beside them.
    for holder in (*ours, definition):
        container = dig(holder, "runtime", "container")
        if isinstance(image := dig(container, "image"), str):
            digest = dig(container, "sha256")
            return f"{image}@sha256:{digest}" if digest else image
    return ""


def _built_in_definition(name: str, image: str) -> Map:
    package = name.replace("-", "_")
    folder = f"functions/krm_functions/{package}"
    summary = _summary((files(krm_functions) / package / "README.md").read_text("utf-8"))
    docs = {"usage": f"{folder}/README.md", "examples": [f"{folder}/example"]}
    return _definition(krm_functions.load(name), image, summary, "krm", docs)


def _definition(function: Function, image: str, summary: str, publisher: str, docs: Map) -> Map:
    needs = {} if function.pure else {"requireNetwork": True, "requireStorageMount": True}
    return {
        "group": _GROUP,
        "names": {"kind": function.config.__name__},
        "description": summary,
        "publisher": publisher,
        "tags": [function.name, "generator" if function.generator else "transformer"],
        "versions": [
            {
                "name": _VERSION,
                "idempotent": function.idempotent,
                **docs,
                "runtime": {"container": {"image": image, **needs}},
                "schema": {"openAPIV3Schema": _public(schema_of(function.config))},
            }
        ],
    }


def _summary(readme: str) -> str:
    """Return the paragraph under the title."""
    return " ".join(readme.split("\n\n")[1].split())


def _public(schema: dict[str, Any]) -> Map:
    fields = {key: value for key, value in schema["properties"].items() if key not in _INTERNAL_FIELDS}
    return schema | {"properties": fields}
