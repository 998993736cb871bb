"""Compile an OpenAPI schema into a `Shape`. A field is compiled when an object first has it."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from krm.apiserver import keywords
from krm.apiserver.kubernetes.releases import builtin_definitions
from krm.apiserver.problems import Check
from krm.apiserver.schema_errata import corrected
from krm.kyaml.nodes import Map, dig
from krm.model.schema.openapi import KEEPS_UNKNOWN

_OBJECT_META = "meta.v1.ObjectMeta"
_TYPE_FIELDS = {"apiVersion": {"type": "string"}, "kind": {"type": "string"}}
_TYPES = ("object", "array", "string", "integer", "number", "boolean")


class Definitions:
    """The named schemas of one OpenAPI document. A name that it lacks is looked up among the `builtin` ones.

    The server decodes a built-in kind into Go's types, and holds any other against its schema. The two
    differ in what null and the empty string mean, and in which keywords count.
    """

    def __init__(self, schemas: Mapping[str, Any], builtin: "Definitions | None" = None) -> None:
        self.is_builtin = builtin is None
        self._builtin = builtin or self
        self._schemas = schemas
        self._shapes: dict[str, Shape] = {}

    def named(self, name: str) -> "Shape":
        if name not in self._shapes:
            self._shapes[name] = self._compile(name)
        return self._shapes[name]

    def _compile(self, name: str) -> "Shape":
        if self.is_builtin:
            shape = self.shape_of(corrected(name, self._schemas.get(name, {})))
            shape.name = shape.name or name  # one that only refers to another has that one's shape
            return shape
        builtin_name = ".".join(name.split(".")[-3:])
        if builtin_name in self._builtin._schemas and name.startswith("io.k8s."):
            return self._builtin.named(builtin_name)
        return Shape(self._schemas.get(name), self)

    def shape_of(self, schema: Any) -> "Shape":
        reference = dig(schema, "$ref") or dig(schema, "allOf", 0, "$ref")
        return self.named(str(reference).rpartition("/")[2]) if reference else Shape(schema, self)

    def object_meta(self) -> "Shape":
        return self._builtin.named(_OBJECT_META)


class Shape:
    """What one value must be like. A malformed part of the schema asks for nothing."""

    name = ""
    """For a built-in type, its definition, such as `core.v1.Probe`."""

    def __init__(self, schema: Any, definitions: Definitions, *, is_root: bool = False) -> None:
        self.schema: Map = schema if type(schema) is dict else {}
        schema = self.schema
        self.definitions = definitions
        self.is_builtin = definitions.is_builtin
        self.is_resource = is_root or schema.get("x-kubernetes-embedded-resource") is True
        self.properties: Map = keywords.typed(schema, "properties", dict) or {}
        if self.is_resource:
            self.properties = _TYPE_FIELDS | {"metadata": {}} | self.properties
        self.type = _type_of(schema, self.properties)
        self.is_nullable = schema.get("nullable") is True
        self.required = [name for name in keywords.typed(schema, "required", list) or () if type(name) is str]
        self.defaults = {
            name: child["default"]
            for name, child in self.properties.items()
            if dig(child, "default") is not None
        }
        self.keeps_unknown_fields = (
            schema.get(KEEPS_UNKNOWN) is True
            or schema.get("additionalProperties") is True
            or (self.is_builtin and not self.properties and schema.get("additionalProperties") is not False)
        )
        self.rules: list[Any] = keywords.typed(schema, "x-kubernetes-validations", list) or []
        self.has_transition_rules = any("oldSelf" in str(dig(rule, "rule")) for rule in self.rules)
        self.checks: list[Check] = (keywords.builtin_checks if self.is_builtin else keywords.checks)(schema)
        self.takes_any_string = self.type == "string" and not self.checks and not self.rules
        self.known_fields: dict[str, Shape] = {}
        self._inner: dict[str, Shape] = {}

    def field(self, name: str) -> "Shape | None":
        """Return the shape of a field of this map, or None if the schema does not have it."""
        if name in self.properties:
            if name not in self.known_fields:
                is_meta = self.is_resource and name == "metadata"
                definitions = self.definitions
                shape = definitions.object_meta() if is_meta else definitions.shape_of(self.properties[name])
                self.known_fields[name] = shape
            return self.known_fields[name]
        has_values = type(self.schema.get("additionalProperties")) is dict
        return self._inner_shape("additionalProperties") if has_values else None

    def element(self) -> "Shape":
        """Return the shape of the elements of this list."""
        return self._inner_shape("items")

    def _inner_shape(self, keyword: str) -> "Shape":
        if keyword not in self._inner:
            schema = self.schema.get(keyword)
            if keyword == "items" and type(schema) is dict and self.schema.get(KEEPS_UNKNOWN) is True:
                schema = schema | {KEEPS_UNKNOWN: True}  # a list passes this on to its elements
            self._inner[keyword] = self.definitions.shape_of(schema)
        return self._inner[keyword]


@cache
def definitions_of(release: str) -> Definitions:
    """Return the built-in definitions of a release, which are compiled once for the whole process."""
    return Definitions(builtin_definitions(release))


def _type_of(schema: Map, properties: Map) -> str:
    """Return one of JSON Schema's types, or `int-or-string`, `quantity` or `any`."""
    if schema.get("x-kubernetes-int-or-string") is True or schema.get("format") == "int-or-string":
        return "int-or-string"
    if schema.get("type") in (*_TYPES, "quantity"):
        return str(schema["type"])
    return "object" if properties and not schema.get(KEEPS_UNKNOWN) else "any"
