"""Read scope, merge keys and the scale path from a CustomResourceDefinition."""

from functools import cached_property
from typing import Any

from krm.kyaml.nodes import Map, dig, map_at, maps_at
from krm.kyaml.scalars import text_of
from krm.model.resources.merge_rules import KEY_DEFAULTS, KEYS, Rules
from krm.model.resources.resource import Resource


def is_crd(resource: Resource) -> bool:
    return resource.kind == "CustomResourceDefinition" and resource.group == "apiextensions.k8s.io"


class Crd:
    def __init__(self, resource: Resource) -> None:
        self.spec = map_at(resource.body, "spec")
        self.at = resource.at
        self.group = text_of(self.spec.get("group"))
        self.kind = text_of(dig(self.spec, "names", "kind"))
        self.cluster_scoped = {"Cluster": True, "Namespaced": False}.get(text_of(self.spec.get("scope")))
        # The validator's compiled forms of the schemas.
        self.compiled: dict[object, Any] = {}

    @cached_property
    def served_versions(self) -> dict[str, Map]:
        return {str(each.get("name")): each for each in maps_at(self.spec, "versions") if each.get("served")}

    def rules(self, version: str) -> Rules:
        schema = dig(self._version(version), "schema", "openAPIV3Schema")
        return _compile(schema or dig(self.spec, "validation", "openAPIV3Schema"))

    def scale_path(self, version: str) -> str:
        """Return the replicas field as a field spec's path, or "" if the kind cannot be scaled."""
        path = "subresources", "scale"
        scale = dig(self._version(version), *path) or dig(self.spec, *path)
        return text_of(dig(scale, "specReplicasPath") or "").strip(".").replace(".", "/")

    def _version(self, name: str) -> Map | None:
        return next((each for each in maps_at(self.spec, "versions") if each.get("name") == name), None)


def _compile(schema: Any) -> Rules:
    from krm.model.schema.openapi import child_schemas, list_map_keys  # most builds never get here

    if type(schema) is not dict:
        return {}
    rules = _compile(schema.get("items"))
    rules |= {name: compiled for name, child in child_schemas(schema) if (compiled := _compile(child))}
    if keys := list_map_keys(schema):
        defaults = {key: dig(schema, "items", "properties", key, "default") for key in keys}
        rules[KEYS] = keys
        rules[KEY_DEFAULTS] = {
            key: str(text_of(value)) for key, value in defaults.items() if value is not None
        }
    return rules
