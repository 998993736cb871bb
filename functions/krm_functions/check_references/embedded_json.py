"""Report text that does not parse as JSON, where its key or its field says that it is JSON."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, Path, dig, string_map, text_at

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
