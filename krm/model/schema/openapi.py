"""Read scope and merge keys from an OpenAPI document: Swagger 2 or OpenAPI 3."""

from collections.abc import Iterator
from typing import Any

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Place
from krm.kyaml.nodes import Map, dig, map_at
from krm.kyaml.scalars import text_of
from krm.model.resources.merge_rules import ANY_FIELD, KEYS, Rules
from krm.model.schema.kustomize_types import DEFINITIONS

Type = tuple[str, str, str]
TYPE_TAG = "x-kubernetes-group-version-kind"
KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
# Rules are sent to other processes as a tree, so a type that contains itself is unrolled only so far.
_MOST_RECURSIONS = 4


class OpenApi:
    def __init__(self, document: Any, at: Place) -> None:
        if type(document) is not dict:
            raise InputError("openapi-invalid", "an OpenAPI document must be a map", at)
        self.definitions = map_at(document, "definitions") | map_at(document, "components", "schemas")
        self._names = {tag: name for name, schema in self.definitions.items() for tag in _types(schema)}
        self._compiled: dict[tuple[str, bool, int], Rules] = {}
        self._open: list[str] = []  # the definitions being compiled
        self.scopes: dict[Type, bool] = {}
        for path, operations in map_at(document, "paths").items():
            for tag in _types(dig(operations, "get")):
                is_namespaced = "namespaces/{namespace}" in text_of(path)
                self.scopes[tag] = self.scopes.get(tag, True) and not is_namespaced

    def schema_of(self, tag: Type) -> Any:
        """Return the schema of a group, version and kind, or None if the document has none."""
        return self.definitions[self._names[tag]] if tag in self._names else None

    def rules(self, tag: Type, with_builtin: bool) -> Rules | None:
        return self._definition(self._names[tag], with_builtin) if tag in self._names else None

    def _definition(self, name: str, with_builtin: bool) -> Rules:
        if name not in self.definitions:
            is_builtin = with_builtin and name.startswith("io.k8s.")
            return DEFINITIONS.get(name.rpartition(".")[2], {}) if is_builtin else {}
        key = name, with_builtin, self._open.count(name)
        if key[2] >= _MOST_RECURSIONS or len(self._open) >= limits.NESTING_DEPTH:
            return {}
        if key not in self._compiled:
            self._open.append(name)
            self._compiled[key] = self._compile(self.definitions[name], with_builtin)
            self._open.pop()
        return self._compiled[key]

    def _compile(self, schema: Any, with_builtin: bool) -> Rules:
        if type(schema) is not dict:
            return {}
        if reference := schema.get("$ref") or dig(schema, "allOf", 0, "$ref"):
            return self._definition(text_of(reference).rpartition("/")[2], with_builtin)
        rules = dict(self._compile(schema.get("items"), with_builtin))
        for name, child in child_schemas(schema):
            if child_rules := self._compile(child, with_builtin):
                rules[name] = child_rules
        if "merge" in text_of(schema.get("x-kubernetes-patch-strategy")).split(","):
            key = schema.get("x-kubernetes-patch-merge-key")
            rules[KEYS] = list_map_keys(schema) or ([text_of(key)] if key else [])
        return rules


def child_schemas(schema: Map) -> Iterator[tuple[str, Any]]:
    yield from ((text_of(name), child) for name, child in map_at(schema, "properties").items())
    yield ANY_FIELD, schema.get("additionalProperties")


def list_map_keys(schema: Map) -> list[str]:
    keys = schema.get("x-kubernetes-list-map-keys")
    return [str(text_of(key)) for key in keys] if type(keys) is list else []


def _types(node: Any) -> list[Type]:
    tags = dig(node, TYPE_TAG)
    return [
        (text_of(tag.get("group") or ""), text_of(tag.get("version")), text_of(tag.get("kind")))
        for tag in (tags if type(tags) is list else [tags])
        if type(tag) is dict
    ]
