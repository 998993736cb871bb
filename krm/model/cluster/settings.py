"""The parts of an object that no built-in schema describes: a chart's values, and a custom kind's spec."""

from collections.abc import Iterator
from typing import Any

from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, maps_at
from krm.kyaml.scalars import value_of
from krm.model.cluster.reference_fields import is_custom
from krm.model.resources.derived import once_if_frozen
from krm.model.resources.resource import Resource

_DEPLOYING_GROUPS = (".fluxcd.io", "fluxcd.controlplane.io", "helm.cattle.io")


def values_of(resource: Resource) -> Iterator[tuple[Path, Map]]:
    """Yield the values that a HelmRelease, a HelmChart or an Application has inline, with their field."""
    fields: list[Path] = [("spec", "values")] if resource.kind in ("HelmRelease", "HelmChart") else []
    if (resource.group, resource.kind) == ("argoproj.io", "Application"):
        sources = [("sources", index) for index in range(len(maps_at(resource.body, "spec", "sources")))]
        fields = [("spec", *source, "helm", "valuesObject") for source in (("source",), *sources)]
    return ((field, values) for field in fields if type(values := dig(resource.body, *field)) is dict)


@once_if_frozen
def settings_of(resource: Resource) -> list[tuple[Path, Map]]:
    """Return every map in those parts with its field, except what is switched off or is a whole object."""
    found: list[tuple[Path, Map]] = []
    if resource.group.endswith(_DEPLOYING_GROUPS) or resource.kind == "Application":
        for field, values in values_of(resource):
            _collect(values, field, found)
    elif is_custom(resource.group, resource.kind) and type(spec := resource.body.get("spec")) is dict:
        _collect(spec, ("spec",), found)
    return found


def _collect(node: Any, path: Path, found: list[tuple[Path, Map]]) -> None:
    if type(node) is dict:
        if value_of(node.get("enabled")) is False or ("apiVersion" in node and "metadata" in node):
            return
        found.append((path, node))
    for key, inner in node.items() if type(node) is dict else enumerate(node):
        if type(inner) is dict or type(inner) is list:
            _collect(inner, (*path, key), found)
