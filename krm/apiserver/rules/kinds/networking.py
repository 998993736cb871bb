"""The rules for Ingresses, their classes, and NetworkPolicies."""

import re
from collections.abc import Iterable, Iterator

from krm.apiserver.formats import parse_cidr, parse_ip
from krm.apiserver.problems import MISSING, Problem, bad_value, conflict
from krm.apiserver.rules.kinds.services import SERVICE_NAME
from krm.apiserver.rules.metadata import LABEL_SELECTOR
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_most,
    each,
    exclusive,
    fields,
    forbidden,
    required,
    when,
)
from krm.apiserver.rules.texts import (
    CIDR,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    DOMAIN_PREFIXED_PATH,
    HOST_OR_WILDCARD,
    NOT_EMPTY,
    PATH_SEGMENT,
    PORT_NAME,
    check_port,
    check_port_number,
    text,
)
from krm.kyaml.nodes import Map, dig

_CLASS_ANNOTATION = ("metadata", "annotations", "kubernetes.io/ingress.class")
_OBJECT_REFERENCE = fields(apiGroup=DNS_SUBDOMAIN, kind=PATH_SEGMENT, name=PATH_SEGMENT, not_empty="apiGroup")
_NAME_OR_NUMBER = exclusive("networking.v1.ServiceBackendPort")


def _check_backend_port(port: Map) -> Iterable[Problem]:
    given = {name: value for name, value in port.items() if value}  # the number 0 is no number
    return fields(_NAME_OR_NUMBER, name=PORT_NAME, number=check_port_number)(given)


_BACKEND = fields(
    exclusive("networking.v1.IngressBackend"),
    resource=_OBJECT_REFERENCE,
    service=fields(name=SERVICE_NAME, port=_check_backend_port, required="port"),
)
_LITERAL_PATH = text(
    lambda path: path.startswith("/") and not re.search(r"//|/\.\.?(/|\Z)|%2[fF]", path),
    'an absolute path without "//", "/./", "/../" and "%2F"',
)
_PATH = fields(
    when("pathType", "Exact Prefix", fields(path=_LITERAL_PATH, required="path")),
    when("pathType", "ImplementationSpecific", fields(path=text("(?s)/.*", "an absolute path"))),
    backend=_BACKEND,
)


def _check_host(host: str) -> Iterable[Problem]:
    return [bad_value("must be a host name, not an IP address")] if parse_ip(host) else HOST_OR_WILDCARD(host)


def _check_ingress(ingress: Map) -> Iterator[Problem]:
    spec = ingress.get("spec", {})
    if not spec.get("rules") and "defaultBackend" not in spec:
        yield Problem(MISSING, ("spec",), "needs rules or a defaultBackend")
    annotated = dig(ingress, *_CLASS_ANNOTATION)
    if annotated is not None and spec.get("ingressClassName", annotated) != annotated:
        message = "must be the same as spec.ingressClassName"
        yield conflict(message, *_CLASS_ANNOTATION, related=[("spec", "ingressClassName")], help="remove it")


_INGRESS_SPEC = fields(
    ingressClassName=DNS_SUBDOMAIN,
    defaultBackend=_BACKEND,
    rules=each(fields(host=_check_host, http=fields(paths=each(_PATH)))),
    tls=each(fields(hosts=each(HOST_OR_WILDCARD), secretName=DNS_SUBDOMAIN)),
    not_empty="ingressClassName",
)
_INGRESS_CLASS_SPEC = fields(
    controller=all_of(at_most(250, "characters"), DOMAIN_PREFIXED_PATH),
    parameters=fields(
        _OBJECT_REFERENCE,
        when("scope", "Namespace", required("namespace")),
        when("scope", "Cluster", forbidden("namespace"), default="Cluster"),
        scope=among("Cluster Namespace"),
        namespace=DNS_LABEL,
        not_empty="scope namespace",
    ),
    required="controller",
)


def _check_port_range(port: Map) -> Iterator[Problem]:
    if "endPort" not in port:
        return
    if type(port.get("port")) is not int:
        yield conflict("needs a port that is a number", "endPort", related=[("port",)])
    elif port["endPort"] < port["port"]:
        yield conflict("must not be below port", "endPort", related=[("port",)])


def _check_exceptions(block: Map) -> Iterator[Problem]:
    outer = parse_cidr(block.get("cidr", ""))
    for index, inner in enumerate(map(parse_cidr, block.get("except", ()))):
        if outer and inner and (inner.network_address not in outer or inner.prefixlen <= outer.prefixlen):
            yield conflict("must be a smaller range within cidr", "except", index, related=[("cidr",)])


def _check_peer(peer: Map) -> Iterator[Problem]:
    if not peer:
        yield Problem(MISSING, (), "needs a podSelector, a namespaceSelector or an ipBlock")


_PEERS = each(
    fields(
        _check_peer,
        exclusive("networking.v1.NetworkPolicyPeer"),
        podSelector=LABEL_SELECTOR,
        namespaceSelector=LABEL_SELECTOR,
        ipBlock=fields(_check_exceptions, {"except": each(CIDR)}, cidr=CIDR),
    )
)
_PORTS = each(
    fields(_check_port_range, port=check_port, endPort=check_port_number, not_empty="protocol port")
)
_NETWORK_POLICY_SPEC = fields(
    podSelector=LABEL_SELECTOR,
    ingress=each(fields({"from": _PEERS}, ports=_PORTS)),
    egress=each(fields(to=_PEERS, ports=_PORTS)),
    policyTypes=all_of(at_most(2), each(NOT_EMPTY)),
)

_SERVICE_RANGE = text(
    lambda cidr: str(parse_cidr(cidr, strict=True)) == cidr, "the start of a range, such as 10.96.0.0/16"
)

KINDS = {
    "networking.v1.Ingress": KindRules(fields(_check_ingress, spec=_INGRESS_SPEC)),
    "networking.v1.IngressClass": KindRules(fields(spec=_INGRESS_CLASS_SPEC, required="spec")),
    "networking.v1.NetworkPolicy": KindRules(fields(spec=_NETWORK_POLICY_SPEC)),
    "networking.v1.ServiceCIDR": KindRules(
        fields(spec=fields(cidrs=all_of(at_most(2), each(_SERVICE_RANGE)), required="cidrs"), required="spec")
    ),
}
