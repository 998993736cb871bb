"""The rules for the schema inside a CRD, which must give each field a type and use no references."""

import re
from collections.abc import Iterator

from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE
from krm.apiserver.problems import (
    UNKNOWN_FIELD,
    WRONG_TYPE,
    Problem,
    bad_value,
    conflict,
    missing,
    under,
)
from krm.apiserver.reading import Reader
from krm.apiserver.rules.expressions import check_fields_read, expression, reads
from krm.apiserver.rules.kinds.admission import ONE_LINE
from krm.apiserver.rules.tables import among, each, fields, forbidden, test, unique
from krm.apiserver.shapes import Definitions, definitions_of
from krm.apiserver.wording import suggestion
from krm.base.errors import InputError
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig
from krm.model.resources.patterns import compiled
from krm.model.schema.openapi import KEEPS_UNKNOWN

_INT_OR_STRING = "x-kubernetes-int-or-string"
_EMBEDDED = "x-kubernetes-embedded-resource"
_LIST_TYPE = "x-kubernetes-list-type"
_LIST_KEYS = "x-kubernetes-list-map-keys"
_MAP_TYPE = "x-kubernetes-map-type"
_RULES = "x-kubernetes-validations"
_JUNCTIONS = frozenset(("allOf", "anyOf", "oneOf", "not"))
_NOT_IN_BRANCHES = (
    *("type", "title", "description", "default", "nullable", "additionalProperties"),
    *(KEEPS_UNKNOWN, _INT_OR_STRING, _EMBEDDED, _LIST_TYPE, _LIST_KEYS, _MAP_TYPE, _RULES),
)
_FREE_IN_METADATA = ("type", "properties", "example", "externalDocs")
_NUMBER_OR_TEXT = [{"type": "integer"}, {"type": "string"}]
_NOT_SUPPORTED = (
    "$ref",
    "id",
    "$schema",
    "definitions",
    "dependencies",
    "patternProperties",
    "additionalItems",
)


def _check_pattern(pattern: str) -> Iterator[Problem]:
    try:
        compiled(pattern)
    except InputError as error:
        yield bad_value(f"is {error.message}")


_EXPRESSION = expression("self oldSelf")


def _check_rule_options(rule: Map) -> Iterator[Problem]:
    source = rule.get("rule", "")
    if "\n" in source.strip() and not rule.get("message"):
        yield missing("message", why="for a rule of several lines")
    if "optionalOldSelf" in rule and source and not reads(source, "oldSelf"):
        yield conflict("needs a rule that reads oldSelf", "optionalOldSelf", related=[("rule",)])


_RULE = fields(_check_rule_options, rule=_EXPRESSION, message=ONE_LINE, messageExpression=_EXPRESSION)
_KEYWORDS = fields(
    dict.fromkeys(_NOT_SUPPORTED, test(lambda value: not value, "is not supported in a CRD")),
    {
        KEEPS_UNKNOWN: test(bool, "must be true, or left out"),
        _LIST_TYPE: among("atomic set map"),
        _LIST_KEYS: unique(),
        _MAP_TYPE: among("atomic granular"),
        _RULES: each(_RULE),
    },
    type=among("object array string integer number boolean"),
    uniqueItems=test(lambda wanted: not wanted, f"must not be true; use {_LIST_TYPE}: set"),
    pattern=_check_pattern,
    not_empty=f"{_LIST_TYPE} {_MAP_TYPE}",
)


def check_root_schema(schema: Map) -> Iterator[Problem]:
    if schema.get("type") not in (None, "", "object"):
        yield bad_value("must be object at the top of a schema", "type")
    if schema.get("nullable"):
        yield bad_value("must not be true at the top of a schema", "nullable")
    yield from forbidden("additionalProperties", "at the top of a schema")(schema)
    for name, kind in (("apiVersion", "string"), ("kind", "string"), ("metadata", "object")):
        if dig(schema, "properties", name, "type") not in (None, "", kind):
            yield bad_value(f"must be {kind}", "properties", name, "type")
    metadata = dig(schema, "properties", "metadata") or {}
    extras: list[Path] = [
        (name,) for name, value in metadata.items() if value and name not in _FREE_IN_METADATA
    ]
    extras += [
        ("properties", name)
        for name in metadata.get("properties", ())
        if name not in ("name", "generateName")
    ]
    for path in extras[:1]:
        yield bad_value(
            "must not be set: of the metadata, only name and generateName may be described",
            "properties",
            "metadata",
            *path,
        )
    yield from _check_schema(schema)


def _check_schema(schema: Map) -> list[Problem]:
    problems = [*_KEYWORDS(schema), *_check_type(schema)]
    if _LIST_TYPE in schema or _LIST_KEYS in schema:
        problems += _check_list_keys(schema)
    if not _JUNCTIONS.isdisjoint(schema):
        problems += _check_branches(schema)
    if _RULES in schema and "properties" in schema:
        problems += _check_rule_fields(schema)
    if schema.get("default") is not None and not problems:
        problems += _check_default(schema)
    for name, child in schema.get("properties", {}).items():
        if found := _check_schema(child):
            problems += under(found, "properties", name)
    if type(schema.get("additionalProperties", True)) not in (bool, dict):
        problems.append(Problem(WRONG_TYPE, ("additionalProperties",), "must be a schema, true or false"))
    if "items" in schema:
        problems += under(_check_schema(schema["items"]), "items")
    if type(values := schema.get("additionalProperties")) is dict:
        # The published schema of this keyword says nothing, since it may also be a boolean.
        reader = Reader()
        values = reader.read(
            values, definitions_of(DEFAULT_RELEASE).named("apiextensions.v1.JSONSchemaProps")
        )
        # Nor does the server look for unknown keywords in it.
        malformed = [each for each in reader.problems if each.code != UNKNOWN_FIELD]
        problems += under(malformed or _check_schema(values), "additionalProperties")
    return problems


def _check_type(schema: Map) -> Iterator[Problem]:
    kind = schema.get("type")
    if schema.get(_EMBEDDED) and kind != "object":
        yield conflict("must be object in an embedded resource", "type")
    elif not (kind or schema.get(_INT_OR_STRING) or schema.get(KEEPS_UNKNOWN)):
        yield missing("type")
    if kind == "array" and "items" not in schema:
        yield missing("items", why="when type is array")
    if schema.get("properties") and schema.get("additionalProperties", True) is not True:
        yield conflict("must not be set beside properties", "additionalProperties")
    if schema.get(_EMBEDDED) and not (schema.get("properties") or schema.get(KEEPS_UNKNOWN)):
        yield missing("properties", why="in an embedded resource")
    if schema.get(_INT_OR_STRING) and schema.get(KEEPS_UNKNOWN):
        yield conflict(f"must not be true beside {_INT_OR_STRING}", KEEPS_UNKNOWN)
    for keyword, wanted in ((_LIST_TYPE, "array"), (_MAP_TYPE, "object")):
        if keyword in schema and kind != wanted:
            yield conflict(f"needs type: {wanted}", keyword, related=[("type",)])


def _check_list_keys(schema: Map) -> Iterator[Problem]:
    keys, element = schema.get(_LIST_KEYS), schema.get("items", {})
    if schema.get(_LIST_TYPE) in ("set", "map") and element.get("nullable"):
        yield conflict("must not be true in a set or a map", "items", "nullable", related=[(_LIST_TYPE,)])
    if schema.get(_LIST_TYPE) != "map":
        if keys:
            yield conflict(f"needs {_LIST_TYPE}: map", _LIST_KEYS, related=[(_LIST_TYPE,)])
        if (
            schema.get(_LIST_TYPE) == "set"
            and element.get("type") == "object"
            and element.get(_MAP_TYPE) != "atomic"
        ):
            yield conflict("can be set only for scalars and atomic maps", _LIST_TYPE, related=[("items",)])
        return
    if not keys:
        yield missing(_LIST_KEYS, why="in a list of type map")
    elif element.get("type") != "object":
        yield conflict("must be object in a list of type map", "items", "type")
    for index, key in enumerate(keys or ()):
        field = dig(element, "properties", key)
        if field is None or field.get("type") in ("object", "array"):
            yield conflict(
                "must name a scalar field of the elements", _LIST_KEYS, index, related=[("items",)]
            )
        elif field.get("nullable"):
            yield conflict("must not name a nullable field", _LIST_KEYS, index, related=[("items",)])
        elif key not in element.get("required", ()) and field.get("default") is None:
            message = "must name a field that is required or has a default"
            yield conflict(message, _LIST_KEYS, index, related=[("items",)])


def _check_branches(schema: Map) -> Iterator[Problem]:
    """Yield the problems below `anyOf`, `allOf`, `oneOf` and `not`, which may only limit outer fields."""
    for keyword in ("allOf", "anyOf", "oneOf"):
        if schema.get(keyword) != _NUMBER_OR_TEXT:
            for index, branch in enumerate(schema.get(keyword, ())):
                yield from under(_check_branch(branch), keyword, index)
    yield from under(_check_branch(schema["not"]) if "not" in schema else (), "not")


def _check_branch(branch: Map) -> Iterator[Problem]:
    yield from _KEYWORDS(branch)
    for name in filter(branch.get, _NOT_IN_BRANCHES):
        yield bad_value("must not be set below allOf, anyOf, oneOf or not", name, help="move it outside")
    for name, child in branch.get("properties", {}).items():
        yield from under(_check_branch(child), "properties", name)
    yield from _check_branches(branch)


def _check_rule_fields(schema: Map) -> Iterator[Problem]:
    names = [*schema["properties"], "apiVersion", "kind", "metadata"]
    for index, rule in enumerate(schema[_RULES]):
        for problem in check_fields_read(
            rule.get("rule", ""), "self", names, "a field that the schema lacks"
        ):
            yield problem.under(_RULES, index, "rule")._replace(related=(("properties",),))
        first = re.match(r"\.([^.\[]+)", rule.get("fieldPath", ""))
        if first and first[1] not in names:
            at, help = (_RULES, index, "fieldPath"), suggestion(first[1], names)
            yield conflict("names a field that the schema lacks", *at, related=[("properties",)], help=help)


def _check_default(schema: Map) -> list[Problem]:
    reader = Reader()
    reader.read(schema["default"], Definitions({}, definitions_of(DEFAULT_RELEASE)).shape_of(schema))
    return under(reader.problems, "default")
