"""Warn of mistakes in a function's code that Python lets pass, and that would silently do nothing."""

from collections.abc import Mapping, Sequence
from typing import get_args

from krm.base.errors import Severity
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

_ATTRIBUTES = ("name", "namespace")


def identity_of(resource: Resource) -> tuple[str, ...]:
    return tuple(getattr(resource, attribute) for attribute in _ATTRIBUTES)


def report_assigned_identities(items: ResourceList, before: Mapping[Resource, tuple[str, ...]]) -> None:
    """Warn of `resource.name = ...`, which leaves the body as it is."""
    for resource, old in before.items():
        now = identity_of(resource)
        if now == old:
            continue
        written = identity_of(Resource(resource.body))
        for attribute, was, assigned, real in zip(_ATTRIBUTES, old, now, written, strict=True):
            if assigned != was == real:
                message = f"the function assigns resource.{attribute}, which does not change the object"
                help = f"call items.rename(resource, {attribute}=...)"
                items.warn("function-invalid", message, at=resource.at, help=help)
                return


def report_unknown_severities(items: ResourceList, results: Sequence[Result]) -> None:
    """Warn of a severity such as "Error", which fails nothing."""
    known = get_args(Severity)
    if unknown := next((result for result in results if result.severity not in known), None):
        message = f'the function reports {unknown.code} with the unknown severity "{unknown.severity}"'
        items.warn("function-invalid", message, at=unknown.at, help=f"use one of {', '.join(known)}")
