"""Add the rules of a profile to Flux's Kustomization CRD, so that the API server enforces them."""

from collections.abc import Iterator
from typing import Any

from krm.apiserver.flux.kind import GROUP, KIND
from krm.apiserver.flux.rules import ANY_KEY, FALSE_BY_DEFAULT, Profile, rules_of
from krm.kyaml.nodes import Map, dig, maps_at
from krm.kyaml.scalars import value_of
from krm.model.schema.crd import Crd, is_crd
from krm.sdk import Config, Resource, ResourceList, function


class FluxCrdHardener(Config):
    profile: Profile = "recommended"
    """Which rules to add. `upstream` has none that the CRD lacks."""


@function("flux-harden-crd", FluxCrdHardener, idempotent=True, copies=False)
def run(items: ResourceList, config: FluxCrdHardener) -> None:
    schemas = [schema for resource in items for schema in _kustomization_schemas(resource)]
    if not schemas:
        message = f"no item is the CRD of {KIND}.{GROUP} with its schema, so nothing was hardened"
        items.warn("flux-crd-missing", message, at=config.at, help="`flux install --export` prints it")
    for schema in schemas:
        for field, keywords in _additions(config.profile):
            # A field that this release of Flux lacks is left out: its controller would ignore it.
            if type(target := _field_schema(schema, field)) is dict:
                for keyword, value in keywords.items():
                    _tighten(target, keyword, value)


def _kustomization_schemas(resource: Resource) -> Iterator[Map]:
    if is_crd(resource) and ((crd := Crd(resource)).group, crd.kind) == (GROUP, KIND):
        for version in maps_at(resource.body, "spec", "versions"):
            if type(schema := dig(version, "schema", "openAPIV3Schema")) is dict:
                yield schema


def _additions(profile: Profile) -> Iterator[tuple[str, Map]]:
    for rule in rules_of(profile):
        yield rule.field, rule.constraint.keywords()
    if profile == "strict":
        for field in FALSE_BY_DEFAULT:
            yield field, {"default": False}


def _field_schema(schema: Any, field: str) -> Any:
    for name in field.replace("[]", ".[]").split("."):
        step = {"[]": ["items"], ANY_KEY: ["additionalProperties"]}.get(name, ["properties", name])
        schema = dig(schema, *step)
    return schema


def _tighten(schema: Map, keyword: str, value: Any) -> None:
    """Add a keyword without losing what the schema demands already."""
    present = value_of(schema.get(keyword))
    if not isinstance(present, type(value)):
        schema[keyword] = value
    elif type(value) is int:
        schema[keyword] = min(present, value) if keyword.startswith("max") else max(present, value)
    elif type(value) is list:
        present.extend(entry for entry in value if entry not in present)
    elif keyword == "pattern" and present != value:
        _tighten(schema, "allOf", [{keyword: value}])
