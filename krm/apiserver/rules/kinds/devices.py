"""The rules for claims on devices, such as GPUs, and for their classes."""

from collections.abc import Iterator

from krm.apiserver.problems import Check, Problem, conflict
from krm.apiserver.rules.expressions import expression
from krm.apiserver.rules.metadata import TEMPLATE_METADATA
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_least,
    at_most,
    each,
    fields,
    forbidden,
    only_one,
    required,
    test,
    unique,
    when,
    zero_or,
)
from krm.apiserver.rules.texts import (
    CSI_DRIVER,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    LABEL_VALUE,
    QUALIFIED_NAME,
    text,
)
from krm.apiserver.wording import suggestion
from krm.kyaml.nodes import Map


def _few(*checks: Check) -> Check:
    return all_of(at_most(32), each(*checks))


_SELECTORS = _few(fields(cel=fields(expression=expression("device")), required="cel"))
_CONFIG = fields(
    opaque=fields(driver=CSI_DRIVER, parameters=test(lambda value: type(value) is dict, "must be a map")),
    required="opaque",
)
_DEVICES = fields(
    when("allocationMode", "All", fields(count=test(lambda count: not count, "must not be set"))),
    deviceClassName=DNS_SUBDOMAIN,
    allocationMode=among("ExactCount All"),
    count=zero_or(at_least(1)),
    selectors=_SELECTORS,
    tolerations=each(
        fields(when("operator", "Exists", forbidden("value")), key=QUALIFIED_NAME, value=LABEL_VALUE)
    ),
)
_REQUEST = fields(
    only_one(("exactly", "firstAvailable"), needed=True),
    name=DNS_LABEL,
    exactly=_DEVICES,
    firstAvailable=all_of(at_most(8), each(fields(_DEVICES, name=DNS_LABEL)), unique("name")),
)
_ATTRIBUTE = text(
    r"[a-zA-Z0-9]([-.a-zA-Z0-9]*[a-zA-Z0-9])?/[A-Za-z_]\w{0,31}",
    "a domain and a name, as in example.com/model",
)


def _check_request_names(claim: Map) -> Iterator[Problem]:
    names = []
    for request in claim.get("requests", ()):
        name = request.get("name", "")
        names += [name, *(f"{name}/{each.get('name')}" for each in request.get("firstAvailable", ()))]
    for field in ("constraints", "config"):
        for index, element in enumerate(claim.get(field, ())):
            for position, name in enumerate(element.get("requests", ())):
                if name not in names:
                    at, help = (field, index, "requests", position), suggestion(name, names)
                    yield conflict("names no request of the claim", *at, related=[("requests",)], help=help)
                    return


_CLAIM_SPEC = fields(
    devices=fields(
        _check_request_names,
        requests=all_of(_few(_REQUEST), unique("name")),
        constraints=_few(
            lambda rule: () if "distinctAttribute" in rule else required("matchAttribute")(rule),
            fields(matchAttribute=_ATTRIBUTE, requests=unique()),
            lambda rule: () if rule.get("matchAttribute") else fields(distinctAttribute=_ATTRIBUTE)(rule),
        ),
        config=_few(_CONFIG, fields(requests=unique())),
    )
)

KINDS = {
    "resource.v1.DeviceClass": KindRules(fields(spec=fields(selectors=_SELECTORS, config=_few(_CONFIG)))),
    "resource.v1.ResourceClaim": KindRules(fields(spec=_CLAIM_SPEC)),
    "resource.v1.ResourceClaimTemplate": KindRules(
        fields(spec=fields(metadata=TEMPLATE_METADATA, spec=_CLAIM_SPEC))
    ),
}
