"""The rules for Services and their endpoints."""

from collections.abc import Iterator

from krm.apiserver.formats import parse_ip
from krm.apiserver.problems import MISSING, Problem, bad_value, conflict, duplicate, missing, under
from krm.apiserver.rules.metadata import LABELS
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_most,
    before,
    between,
    each,
    exclusive,
    fields,
    forbidden,
    is_set,
    relaxed_by,
    since,
    test,
    unique,
    when,
    zero_or,
)
from krm.apiserver.rules.texts import (
    CIDR,
    DNS_1035_LABEL,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    NOT_EMPTY,
    QUALIFIED_NAME,
    check_port,
    check_port_number,
    text,
)
from krm.kyaml.nodes import Map, dig

_SOURCE_RANGES = "service.beta.kubernetes.io/load-balancer-source-ranges"
_TOPOLOGY_KEYS = ("topology-mode", "topology-aware-hints")


def _is_routable(address_text: str) -> bool:
    address = parse_ip(address_text)
    return address is not None and not (
        address.is_unspecified or address.is_loopback or address.is_link_local
    )


_ROUTABLE_IP = text(_is_routable, "an IP address, and neither a loopback nor a link-local one")
_CLUSTER_IP = text(lambda address: address == "None" or parse_ip(address), 'an IP address or "None"')


def _check_port_names(ports: list[Map]) -> Iterator[Problem]:
    if len(ports) > 1:
        for index, port in enumerate(ports):
            if not port.get("name"):
                yield missing(index, "name", why="when there are several ports")
        yield from unique("name")(ports)


def _check_node_ports(spec: Map) -> Iterator[Problem]:
    seen = set()
    owners: dict[int, int] = {}
    for index, port in enumerate(spec.get("ports", ())):
        if not port.get("nodePort"):
            continue
        key = port["nodePort"], port.get("protocol") or "TCP"
        if (spec.get("type") or "ClusterIP") == "ClusterIP":
            message = "must not be set unless type is NodePort or LoadBalancer"
            yield conflict(message, "ports", index, "nodePort", related=[("type",)])
            return
        # Two protocols may share a node port only if they share the port.
        owner = owners.setdefault(port["nodePort"], port.get("port"))
        if key in seen or owner != port.get("port"):
            yield duplicate("a node port of this Service", "ports", index, "nodePort")
        seen.add(key)


def _check_service_type(spec: Map) -> Iterator[Problem]:
    kind = spec.get("type") or "ClusterIP"
    addresses = spec.get("clusterIPs") or [spec.get("clusterIP")]
    is_headless = "None" in (addresses[0], spec.get("clusterIP"))
    if is_headless and kind in ("NodePort", "LoadBalancer"):
        yield conflict(f"must not be None when type is {kind}", "clusterIP", related=[("type",)])
    if not (spec.get("ports") or is_headless or kind == "ExternalName"):
        yield missing("ports")._replace(related=(("type",), ("clusterIP",)))
    if addresses[0] != spec.get("clusterIP") and is_set(spec, "clusterIPs"):
        yield conflict("must be the same as clusterIP", "clusterIPs", 0, related=[("clusterIP",)])
    is_external = kind in ("NodePort", "LoadBalancer") or (kind == "ClusterIP" and spec.get("externalIPs"))
    if is_set(spec, "externalTrafficPolicy") and not is_external:
        message = "must not be set unless type is NodePort or LoadBalancer, or there are externalIPs"
        yield conflict(message, "externalTrafficPolicy", related=[("type",)], help="remove it")
    if spec.get("healthCheckNodePort") and (kind, spec.get("externalTrafficPolicy")) != (
        "LoadBalancer",
        "Local",
    ):
        message = "needs type: LoadBalancer and externalTrafficPolicy: Local"
        yield conflict(message, "healthCheckNodePort", related=[("type",), ("externalTrafficPolicy",)])
    if spec.get("ipFamilyPolicy", "SingleStack") == "SingleStack" and kind != "ExternalName":
        is_free = is_headless and not spec.get("selector") and "ipFamilyPolicy" not in spec
        for name in ("ipFamilies", "clusterIPs"):
            if len(spec.get(name, ())) == 2 and not is_free:
                yield conflict(
                    "has two elements, which needs a dual-stack ipFamilyPolicy",
                    name,
                    related=[("ipFamilyPolicy",)],
                )


def _check_families(spec: Map) -> Iterator[Problem]:
    addresses = spec.get("clusterIPs") or [spec.get("clusterIP", "")]
    if "None" in addresses and len(addresses) > 1:
        yield bad_value('must have "None" alone', "clusterIPs")
    for index, (family, address) in enumerate(zip(spec.get("ipFamilies", ()), addresses, strict=False)):
        if family in ("IPv4", "IPv6") and (parsed := parse_ip(address)) and family != f"IPv{parsed.version}":
            related = [("clusterIP",), ("clusterIPs",)]
            yield conflict("must be the family of the cluster IP", "ipFamilies", index, related=related)


def _check_topology_mode(service: Map) -> Iterator[Problem]:
    mode, hints = (("metadata", "annotations", f"service.kubernetes.io/{name}") for name in _TOPOLOGY_KEYS)
    if len({dig(service, *mode), dig(service, *hints)} - {None}) > 1:
        yield conflict(f"must be the same as {hints[-1]}", *mode, related=[hints], help="remove that one")


def _check_annotated_ranges(service: Map) -> Iterator[Problem]:
    at = "metadata", "annotations", _SOURCE_RANGES
    ranges = dig(service, *at)
    if ranges is None or dig(service, "spec", "loadBalancerSourceRanges"):
        return
    if dig(service, "spec", "type") != "LoadBalancer":
        yield conflict("must not be set unless type is LoadBalancer", *at, related=[("spec", "type")])
    elif ranges.strip() and any(any(CIDR(each.strip())) for each in ranges.split(",")):
        yield bad_value("must be address ranges such as 10.0.0.0/16, separated by commas", *at)


_SERVICE_PORT = fields(
    name=DNS_LABEL,
    port=check_port_number,
    targetPort=zero_or(check_port),
    nodePort=zero_or(check_port_number),
    appProtocol=QUALIFIED_NAME,
    not_empty="appProtocol",
)
_EXTERNAL_NAME = fields(
    forbidden("clusterIP clusterIPs ipFamilies ipFamilyPolicy"),
    externalName=lambda name: DNS_SUBDOMAIN(name.removesuffix(".")),
    required="externalName",
)
_NOT_THE_KUBELETS = test(lambda port: port != 10250, "must not be the kubelet's port")
_AFFINITY = fields(sessionAffinityConfig=fields(clientIP=fields(timeoutSeconds=between(1, 86400))))
_SERVICE_SPEC = fields(
    exclusive("core.v1.ServiceSpec"),
    _check_service_type,
    _check_node_ports,
    _check_families,
    since(31, fields(not_empty="trafficDistribution")),
    when("type", "ExternalName", _EXTERNAL_NAME),
    before(33, when("type", "LoadBalancer", fields(ports=each(fields(port=_NOT_THE_KUBELETS))))),
    when("sessionAffinity", "ClientIP", _AFFINITY),
    ports=all_of(each(_SERVICE_PORT), _check_port_names),
    selector=LABELS,
    clusterIP=_CLUSTER_IP,
    clusterIPs=all_of(at_most(2), each(_CLUSTER_IP)),
    ipFamilies=all_of(each(NOT_EMPTY), unique()),
    externalIPs=each(_ROUTABLE_IP),
    healthCheckNodePort=zero_or(check_port_number),
    loadBalancerSourceRanges=each(lambda cidr: CIDR(cidr.strip())),
    loadBalancerClass=QUALIFIED_NAME,
    trafficDistribution=since(31, among("PreferClose PreferSameZone PreferSameNode")),
    not_empty="loadBalancerClass ipFamilyPolicy internalTrafficPolicy",
)

_ADDRESSES = each(fields(ip=_ROUTABLE_IP, hostname=DNS_LABEL, nodeName=DNS_SUBDOMAIN, not_empty="nodeName"))
_SUBSET = fields(
    test(lambda subset: subset.get("addresses") or subset.get("notReadyAddresses"), "must have addresses"),
    addresses=_ADDRESSES,
    notReadyAddresses=_ADDRESSES,
    ports=all_of(
        each(
            fields(
                name=DNS_LABEL, port=check_port_number, appProtocol=QUALIFIED_NAME, not_empty="appProtocol"
            )
        ),
        lambda ports: [problem for problem in _check_port_names(ports) if problem.code == MISSING],
    ),
)

_ADDRESS_FORMS = {
    "IPv4": all_of(_ROUTABLE_IP, test(lambda address: ":" not in address, "must be an IPv4 address")),
    "IPv6": all_of(_ROUTABLE_IP, test(lambda address: ":" in address, "must be an IPv6 address")),
    "FQDN": all_of(
        lambda name: DNS_SUBDOMAIN(name.removesuffix(".")),
        test(lambda name: "." in name.removesuffix("."), "must be a domain name with two parts or more"),
    ),
}


def _check_slice_addresses(data: Map) -> Iterator[Problem]:
    if form := _ADDRESS_FORMS.get(data.get("addressType", "")):
        yield from under(each(fields(addresses=each(form)))(data.get("endpoints", [])), "endpoints")


def _check_slice_port_names(ports: list[Map]) -> Iterator[Problem]:
    names = [port.get("name", "") for port in ports]
    yield from (problem._replace(path=(*problem.path, "name")) for problem in unique()(names))


_ENDPOINT_SLICE = fields(
    _check_slice_addresses,
    endpoints=all_of(
        at_most(1000),
        each(
            fields(
                addresses=at_most(100),
                hostname=DNS_LABEL,
                nodeName=DNS_SUBDOMAIN,
                hints=fields(forZones=unique("name"), forNodes=since(34, each(fields(name=DNS_SUBDOMAIN)))),
                not_empty="hostname nodeName",
            )
        ),
    ),
    ports=all_of(
        each(fields(name=DNS_LABEL, appProtocol=QUALIFIED_NAME, not_empty="protocol appProtocol")),
        _check_slice_port_names,
    ),
)


SERVICE_NAME = relaxed_by("RelaxedServiceNameValidation", DNS_1035_LABEL, DNS_LABEL)
KINDS = {
    "core.v1.Endpoints": KindRules(fields(subsets=each(_SUBSET))),
    "core.v1.Service": KindRules(
        fields(_check_annotated_ranges, _check_topology_mode, spec=_SERVICE_SPEC, required="spec"),
        name=SERVICE_NAME,
    ),
    "discovery.v1.EndpointSlice": KindRules(_ENDPOINT_SLICE),
}
