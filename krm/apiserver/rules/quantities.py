"""The rules for the resources that a container, a claim or a quota asks for."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from krm.apiserver.formats import parse_quantity
from krm.apiserver.problems import Check, Problem, bad_value, conflict, missing
from krm.apiserver.rules.tables import all_of, among, entries, fields, forbidden, test
from krm.apiserver.rules.texts import QUALIFIED_NAME
from krm.apiserver.wording import listed, suggestion
from krm.kyaml.nodes import Map

_OF_CONTAINERS = ["cpu", "memory", "ephemeral-storage"]
_COUNTS = [
    "pods",
    "services",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "configmaps",
    "persistentvolumeclaims",
    "services.nodeports",
    "services.loadbalancers",
]
_OF_QUOTAS = [
    *(f"{prefix}{name}" for prefix in ("requests.", "limits.", "") for name in _OF_CONTAINERS),
    "requests.storage",
    *_COUNTS,
]
_MILLI = Decimal("0.001")


def amount(quantity: Any) -> Decimal:
    """Return a quantity as the server compares it: rounded up to thousandths."""
    exact = parse_quantity(quantity) or Decimal(0)
    return (exact / _MILLI).to_integral_value("ROUND_UP") * _MILLI


NOT_NEGATIVE = test(lambda quantity: amount(quantity) >= 0, "must not be negative")
POSITIVE = test(lambda quantity: amount(quantity) > 0, "must be above zero")


def _is_extended(name: str) -> bool:
    return "/" in name and "kubernetes.io/" not in name


def _resource_name(standard: list[str], prefixes: tuple[str, ...]) -> Check:
    def check(name: str) -> Any:
        if name in standard:
            return ()
        if "/" in name or name.startswith(prefixes):
            return QUALIFIED_NAME(name)
        message = f"must be {listed([*standard, 'a name with a domain'])}"
        return [bad_value(message, help=suggestion(name, standard))]

    return check


def _check_whole_numbers(resources: Map) -> Iterator[Problem]:
    for name, quantity in resources.items():
        is_count = name in _COUNTS or (_is_extended(name) and not name.startswith("requests."))
        if is_count and amount(quantity) != amount(quantity).to_integral_value():
            yield bad_value("must be a whole number", name)


def _check_container_resources(resources: Map) -> Iterator[Problem]:
    for name, quantity in resources.items():
        if name in _OF_CONTAINERS:
            continue
        if _is_extended(name) and name.startswith("requests."):
            yield bad_value('is a key that must not start with "requests."', name, aspect="key")
        if size := re.fullmatch("hugepages-(.*)", name):
            page = amount(size[1])
            if page <= 0 or page != page.to_integral_value() or float(amount(quantity)) % float(page):
                yield bad_value("must be a multiple of the page size in its name", name)


CONTAINER_RESOURCE_NAME = _resource_name(_OF_CONTAINERS, ("hugepages-",))
_HUGE_PAGES = ("hugepages-", "requests.hugepages-")
ANY_RESOURCE_NAME = _resource_name([*_OF_QUOTAS, "storage"], _HUGE_PAGES)
QUOTA_RESOURCES = all_of(entries(_resource_name(_OF_QUOTAS, _HUGE_PAGES), NOT_NEGATIVE), _check_whole_numbers)
CONTAINER_RESOURCES = all_of(
    entries(CONTAINER_RESOURCE_NAME, NOT_NEGATIVE), _check_whole_numbers, _check_container_resources
)


def can_be_overcommitted(name: str) -> bool:
    return not (_is_extended(name) or name.startswith("hugepages-"))


def _check_requests_against_limits(resources: Map) -> Iterator[Problem]:
    limits, requests = resources.get("limits", {}), resources.get("requests", {})
    for name, request in requests.items():
        related = [("limits", name)]
        if name not in limits:
            if not can_be_overcommitted(name):
                yield missing("limits", name, why="beside its request")._replace(
                    related=(("requests", name),)
                )
        elif not can_be_overcommitted(name) and amount(request) != amount(limits[name]):
            yield conflict("must equal its limit", "requests", name, related=related)
        elif amount(request) > amount(limits[name]):
            help = "lower the request, or raise the limit"
            yield conflict("must not be above its limit", "requests", name, related=related, help=help)
    names = [*limits, *requests]
    if "cpu" not in names and "memory" not in names and any(each.startswith("hugepages-") for each in names):
        yield conflict("must have cpu or memory beside huge pages")


RESOURCE_REQUIREMENTS = fields(
    _check_requests_against_limits, limits=CONTAINER_RESOURCES, requests=CONTAINER_RESOURCES
)
_OF_PODS = entries(
    lambda name: () if name.startswith("hugepages-") else among("cpu memory")(name), NOT_NEGATIVE
)
POD_RESOURCES = fields(
    _check_requests_against_limits, forbidden("claims", "for a whole pod"), limits=_OF_PODS, requests=_OF_PODS
)
