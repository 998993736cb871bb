"""Warn when a write leaves two fields side by side that exclude each other."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import Any

from krm.items.resource_list import ResourceList
from krm.kyaml.model.nodes import Map, maps_at
from krm.kyaml.model.scalars import is_null, text_of
from krm.kyaml.model.source import Path, Place, format_path
from krm.resources.named_paths import NamedPath, named_path, values_at
from krm.resources.resource import Resource
from krm.schema.one_of_groups import ONE_OF_GROUPS, UNIONS, OneOfGroup, Union

Rule = OneOfGroup | Union
_CONTROLLERS_GROUPS = (
    OneOfGroup("flux.HelmReleaseSpec", ("spec",), ("chart", "chartRef"), ("HelmRelease",)),
    OneOfGroup(
        "cert-manager.IssuerConfig",
        ("spec",),
        ("acme", "ca", "selfSigned", "vault", "venafi"),
        ("Issuer", "ClusterIssuer"),
    ),
    OneOfGroup("argo.ApplicationDestination", ("spec.destination",), ("name", "server"), ("Application",)),
    OneOfGroup("argo.RolloutStrategy", ("spec.strategy",), ("blueGreen", "canary"), ("Rollout",)),
)


def report_exclusive_fields(
    items: ResourceList, resource: Resource, written: Iterable[NamedPath], at: Place, *, with_env: bool = True
) -> None:
    """Call after the write. Without `with_env`, `value` beside `valueFrom` is left to the caller."""
    # By rule and the shape of a path: the maps that were written to, and which of their fields.
    touched: dict[tuple[int, NamedPath], tuple[Rule, dict[NamedPath, str]]] = {}
    for path in written:
        for length, shape, rule in _rules_on(resource.kind, path):
            if with_env or rule.places != ("env",):
                touched.setdefault((id(rule), shape), (rule, {}))[1][path[:length]] = str(path[length])
    for (_, shape), (rule, fields) in touched.items():
        for location, node in values_at(resource.body, shape):
            conflict = _conflict(rule, node) if type(node) is dict else None
            if conflict and (new := fields.get(named_path(resource.body, location))):
                problem, members = conflict
                old = next((each for each in members if each != (new,)), members[0])
                message = (
                    f"{format_path(location)} of {resource} now has {problem}, which the API server refuses"
                )
                help = f"remove {format_path(old)}: set it to null in a merge patch, or use op: remove"
                items.warn(
                    "fields-exclusive", message, at=at, help=help, resource=resource, field=location + old
                )


@cache
def _rules_by_field() -> dict[str, list[Rule]]:
    table: dict[str, list[Rule]] = {}
    for group in (*ONE_OF_GROUPS, *_CONTROLLERS_GROUPS):
        for field in group.fields:
            table.setdefault(field, []).append(group)
    for union in UNIONS:
        for field in (union.discriminator, *union.allowed_with):
            table.setdefault(field, []).append(union)
    return table


@lru_cache(maxsize=1024)
def _rules_on(kind: str, path: NamedPath) -> list[tuple[int, NamedPath, Rule]]:
    """Return the rules of each map on the path, with the length and the nameless shape of the map's path."""
    found: list[tuple[int, NamedPath, Rule]] = []
    for length, step in enumerate(path):
        for rule in _rules_by_field().get(str(step), ()):
            place = "." + ".".join(each for each in path[:length] if isinstance(each, str))
            is_here = (
                place == ".spec"
                if rule.places == ("spec",)
                else any(place.endswith(f".{p}") for p in rule.places)
            )
            if is_here and (not rule.kinds or kind in rule.kinds):
                shape = tuple(each if isinstance(each, str) else () for each in path[:length])
                found.append((length, shape, rule))
    return found


def _conflict(rule: Rule, node: Map) -> tuple[str, list[Path]] | None:
    """Return what is wrong with the map, and the fields of which one must go."""
    if isinstance(rule, OneOfGroup):
        present = [field for field in rule.fields if _is_set(node.get(field))]
        return (f"both {present[0]} and {present[1]}", [(each,) for each in present]) if present[1:] else None
    choice = text_of(node.get(rule.discriminator) or rule.default)
    if "$" in choice or not (refused := list(_refused_with(rule, node, choice))):
        return None
    return f"{format_path(refused[0])} with {rule.discriminator}: {choice or 'unset'}", refused


def _refused_with(rule: Union, node: Map, choice: str) -> Iterator[Path]:
    for field, choices in rule.allowed_with.items():
        if _is_set(node.get(field)) and choice not in choices:
            yield (field,)
    if rule.kinds == ("Service",) and choice == "ClusterIP":
        for index, port in enumerate(maps_at(node, "ports")):
            if port.get("nodePort"):
                yield "ports", index, "nodePort"
        if node.get("externalTrafficPolicy") and not node.get("externalIPs"):
            yield ("externalTrafficPolicy",)
    if (
        rule.kinds == ("Service",)
        and choice in ("LoadBalancer", "NodePort")
        and node.get("clusterIP") == "None"
    ):
        yield ("clusterIP",)


def _is_set(value: Any) -> bool:
    return not is_null(value) and value not in ("", [])
