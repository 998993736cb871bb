"""Turn a catalog's JSON Schema back into the structural schema of the CRD that it was made from."""

from typing import Any

from krm.kyaml.nodes import Map
from krm.model.schema.openapi import KEEPS_UNKNOWN

_PROSE = ("description", "title", "example", "examples", "externalDocs", "markdownDescription", "$comment")
_NAMED_SCHEMAS = ("properties", "definitions", "$defs")
_INNER_SCHEMAS = ("items", "additionalProperties", "not")
_JUNCTIONS = ("allOf", "anyOf", "oneOf")
_INT_OR_STRING = [{"type": "string"}, {"type": "integer"}]
_DEEPEST = 100


def as_structural(schema: Map, *, is_from_crd: bool = False) -> Map:
    """Return the schema without descriptions. What a CRD could not express accepts any value."""
    root = _converted(schema, 0)
    if is_from_crd:
        return root
    if "$ref" in root:
        named = root.get("definitions") or root.get("$defs") or {}
        root |= named.get(str(root.pop("$ref")).rpartition("/")[2], {})
    # CRDs of apiextensions.k8s.io/v1beta1 kept unknown fields, so some describe no `spec`, or an empty one.
    fields = root.get("properties", {})
    if fields.keys() <= {"apiVersion", "kind", "metadata", "status"}:
        root[KEEPS_UNKNOWN] = True
    if fields.get("spec") == {"type": "object"}:
        fields["spec"][KEEPS_UNKNOWN] = True
    return root


def _converted(schema: Map, depth: int) -> Map:
    if depth > _DEEPEST:
        return {KEEPS_UNKNOWN: True}
    converted: Map = {}
    for keyword, value in schema.items():
        if keyword in _NAMED_SCHEMAS:
            # Beside a field that is called "properties", converters put `additionalProperties: false`.
            named = value.items() if type(value) is dict else ()
            converted[keyword] = {
                name: _converted({} if each is True else each, depth + 1)
                for name, each in named
                if each is True or type(each) is dict
            }
        elif keyword in _INNER_SCHEMAS and type(value) is dict:
            converted[keyword] = _converted(value, depth + 1)
        elif keyword in _JUNCTIONS and type(value) is list:
            converted[keyword] = [_converted(each, depth + 1) for each in value if type(each) is dict]
        elif keyword not in _PROSE and (keyword != "additionalProperties" or value is True):
            converted[keyword] = value
    _restate_other_keywords(converted)
    return converted


def _restate_other_keywords(schema: Map) -> None:
    if type(schema.get("type")) is list:
        types = [each for each in schema.pop("type") if each != "null"]
        schema |= {"type": types[0]} if len(types) == 1 else {KEEPS_UNKNOWN: True}
    if "$ref" in schema:  # in a schema that refers to itself, a default would never end
        schema.pop("default", None)
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if "patternProperties" in schema:
        del schema["patternProperties"]
        schema[KEEPS_UNKNOWN] = True
    if schema.get("oneOf") == _INT_OR_STRING:
        del schema["oneOf"]
        schema["x-kubernetes-int-or-string"] = True
    for keyword in _JUNCTIONS:
        if keyword in schema and _adds_structure(schema[keyword], schema):
            del schema[keyword]
            schema[KEEPS_UNKNOWN] = True


def _adds_structure(branches: Any, schema: Map) -> bool:
    """Return whether the branches declare fields or types of their own, which those of a CRD cannot."""
    if type(branches) is not list:
        return True
    declared = schema.get("properties", {}).keys()
    is_branch = "type" not in schema and not declared
    return any(
        "$ref" in each or not (is_branch or each.get("properties", {}).keys() <= declared)
        for each in branches
    )
