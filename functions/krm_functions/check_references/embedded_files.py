"""Report text that does not parse as JSON or YAML, where its key or its field says which it is."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from krm.sdk import InputError, Resource, ResourceList
from krm.sdk.cluster import Cluster, Path, Source, dig, read_documents, string_map, text_at

_FIELDS: dict[str, tuple[Path, ...]] = {
    "NetworkAttachmentDefinition": (("spec", "config"),),
    "GrafanaDashboard": (("spec", "json"),),
    "Secret": (("stringData", ".dockerconfigjson"),),
    "Ingress": (("metadata", "annotations", "alb.ingress.kubernetes.io/listen-ports"),),
}
# The programs that read files of these names take comments and trailing commas.
_LENIENT = re.compile(
    r"(?i)appsettings|tsconfig|jsconfig|devcontainer|settings\.json|renovate|openclaw|opencode"
)
# A comment, or a placeholder outside a string: the text is a template, or of a more lenient format.
_NOT_YET_JSON = re.compile(r"\$|\{[{%]|%|<|//|/\*|#|@|[A-Z_]{4}")

_TEMPLATE_DATA = ("spec", "target", "template", "data")
_STARTS_AS_JSON = re.compile(r'\s*\{\s*"[^"\n]+":')
# Only an action that prints one value can be stood in for.
_ACTION = re.compile(r"\{\{-?\s*\.[^{}\n]*\}\}")

_FILES: dict[str, Path] = {"ConfigMap": ("data",), "SealedSecret": ("spec", "template", "data")}
# A program may fill these in before it parses the text.
_VALUE = re.compile(r"([^\s{}] *)\{\{ *(?:\.|index |[A-Z_]{2})[^{}|\n]*\}\}")
_TEMPLATE = re.compile(r"\{[{%]|<%|\[\[|^[ \t]*(?:\$|%|__|@)|[\[{,] *\$\{|: +[%@`]", re.MULTILINE)


def check_embedded_yaml(cluster: Cluster, items: ResourceList) -> None:
    for resource in cluster.of_kind(*_FILES):
        field = _FILES[resource.kind]
        for key, text in string_map(dig(resource.body, *field)).items():
            if key.endswith((".yaml", ".yml")) and (line := _line_of_yaml_error(text)):
                message = f'"{key}" of {resource} is not valid YAML: see line {line} of the text'
                items.warn("embedded-yaml-invalid", message, resource=resource, field=(*field, key))


@lru_cache(maxsize=256)
def _line_of_yaml_error(text: str) -> int:
    text = _VALUE.sub(r"\g<1>1", text)
    try:
        if not _TEMPLATE.search(text):
            read_documents(Source("", text.encode(errors="replace")))
    except InputError as error:
        return error.at.mark[0] if error.at and error.at.mark else 0
    return 0


def check_embedded_json(cluster: Cluster, items: ResourceList) -> None:
    for resource in cluster.of_kind("ConfigMap", "ExternalSecret", *_FIELDS):
        for field, text in _json_texts(resource):
            if error := _syntax_error(text):
                message = f'"{field[-1]}" of {resource} is not valid JSON: {error}'
                is_lenient = resource.kind == "ExternalSecret"  # many programs are, with their own settings
                items.warn("json-invalid", message, resource=resource, field=field, is_suspicion=is_lenient)


def _json_texts(resource: Resource) -> Iterator[tuple[Path, str]]:
    yield from ((field, text_at(resource.body, *field)) for field in _json_fields(resource))
    templates = string_map(dig(resource.body, *_TEMPLATE_DATA)) if resource.kind == "ExternalSecret" else {}
    for key, template in templates.items():
        if _STARTS_AS_JSON.match(template) and not re.search(r"\.(?:ya?ml|json.)$", key):
            text = _ACTION.sub(lambda action: "1" * len(action[0]), template)
            if not re.search(r"\{\{|1{5} *:", text) and not _LENIENT.search(key):
                yield (*_TEMPLATE_DATA, key), text


def _json_fields(resource: Resource) -> Iterator[Path]:
    yield from _FIELDS.get(resource.kind, ())
    for field in ("data",) if resource.kind == "ConfigMap" else ("stringData",):
        keys = data if type(data := dig(resource.body, field)) is dict else ()
        yield from (
            (field, key) for key in map(str, keys) if key.endswith(".json") and not _LENIENT.search(key)
        )


@lru_cache(maxsize=256)  # large dashboards come again in every cluster
def _syntax_error(text: str) -> str:
    if not text.strip() or re.match(r"ENC\[|[\w+]+://", text):  # ciphertext, or a pointer into a vault
        return ""
    try:
        json.loads(text.removeprefix("\ufeff"))
    except json.JSONDecodeError as error:
        is_json_lines = error.msg == "Extra data" and text[error.pos] in "{["
        if not is_json_lines and not _NOT_YET_JSON.search(text, max(error.pos - 1, 0), error.pos + 4):
            return f"see line {error.lineno}, column {error.colno} of the text"
    except (RecursionError, ValueError):  # Python's limits on depth and digits say nothing of the text
        pass
    return ""
