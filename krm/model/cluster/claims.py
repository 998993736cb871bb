"""What only one object of a cluster can have: a host and path, an address, a node port, a release name."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.nodes import dig, maps_at, text_at
from krm.model.cluster.references import release_name
from krm.model.resources.derived import once_if_frozen
from krm.model.resources.resource import Resource, string_map

_ADDRESS_ANNOTATIONS = (
    *("metallb.universe.tf/loadBalancerIPs", "metallb.io/loadBalancerIPs", "kube-vip.io/loadbalancerIPs"),
    *("io.cilium/lb-ipam-ips", "lbipam.cilium.io/ips"),
)
# Services with the same value in one of these may share an address.
_SHARING_ANNOTATIONS = ("allow-shared-ip", "sharing-key")
# An Ingress with one of these adds to the Ingress that has its host and path.
_MERGING_ANNOTATIONS = (
    "/canary",
    "/mergeable-ingress-type",
    "/router.entrypoints",
    "/router.priority",
    "/conditions.",
)


class Claim(NamedTuple):
    code: str
    scope: Hashable
    """What must be equal too for two claims to collide, such as the class of an Ingress."""
    what: str
    field: Path
    sharing_key: str = ""
    stays_in_namespace: bool = False
    """Whether only objects of the owner's namespace can make the same claim."""


@once_if_frozen
def claims_of(resource: Resource) -> list[Claim]:
    return list(_CLAIMS[resource.kind](resource)) if resource.kind in _CLAIMS else []


def _of_ingress(ingress: Resource) -> Iterator[Claim]:
    annotations, spec = ingress.annotations, ingress.body.get("spec")
    if any(mark in key for key in annotations for mark in _MERGING_ANNOTATIONS):
        return
    ingress_class = text_at(spec, "ingressClassName") or annotations.get("kubernetes.io/ingress.class", "")
    for number, rule in enumerate(maps_at(spec, "rules")):
        # Without a host, many controllers give each Ingress an address of its own.
        for index, entry in enumerate(maps_at(rule, "http", "paths") if text_at(rule, "host") else ()):
            scope = ingress_class, text_at(entry, "pathType") == "Exact"
            what = f"{text_at(rule, 'host')}{text_at(entry, 'path') or '/'}"
            yield Claim("route-taken-twice", scope, what, ("spec", "rules", number, "http", "paths", index))


def _of_route(route: Resource) -> Iterator[Claim]:
    spec = route.body.get("spec")
    hosts = listed if type(listed := dig(spec, "hostnames")) is list else []
    matches = [match for rule in maps_at(spec, "rules") for match in maps_at(rule, "matches") or [{}]]
    for parent in maps_at(spec, "parentRefs"):
        gateway = {"namespace": route.namespace} | string_map(parent)
        listener = tuple(gateway.get(key) for key in ("namespace", "name", "sectionName", "port"))
        for match in matches:
            conditions = repr([match.get(key) for key in ("headers", "queryParams", "method")])
            scope = listener, text_at(match, "path", "type") or "PathPrefix", conditions
            for index in range(len(hosts)):
                what = f"{text_at(hosts, index)}{text_at(match, 'path', 'value') or '/'}"
                yield Claim("route-taken-twice", scope, what, ("spec", "hostnames", index))


def _of_service(service: Resource) -> Iterator[Claim]:
    spec = service.body.get("spec")
    if text_at(spec, "type") == "LoadBalancer":
        yield from _addresses(service.annotations, ("metadata", "annotations"), spec)
    for index, port in enumerate(maps_at(spec, "ports")):
        if (number := text_at(port, "nodePort")) not in ("", "0"):
            yield Claim(
                "address-taken-twice", None, f"the node port {number}", ("spec", "ports", index, "nodePort")
            )


def _of_gateway(gateway: Resource) -> Iterator[Claim]:
    field = "spec", "infrastructure", "annotations"
    return _addresses(string_map(dig(gateway.body, *field)), field, None)


def _of_release(release: Resource) -> Iterator[Claim]:
    """Yield a release's name and the addresses in its values, for when its chart is not rendered."""
    spec = release.body.get("spec")
    scope = text_at(spec, "storageNamespace") or release.namespace, repr(dig(spec, "kubeConfig"))
    if release.namespace and release.group == "helm.toolkit.fluxcd.io":
        what = f'the release name "{release_name(release)}"'
        is_local = not text_at(spec, "storageNamespace")
        yield Claim("owned-twice", scope, what, ("spec", "releaseName"), stays_in_namespace=is_local)
    pending: list[tuple[Path, Any]] = [(("spec", "values"), dig(release.body, "spec", "values"))]
    while pending:
        path, node = pending.pop()
        if type(node) is dict and node.get("enabled") is not False:
            # app-template has a map of Services, and one without a type is a ClusterIP.
            default = "ClusterIP" if path[-2:-1] == ("service",) and "ports" in node else ""
            is_internal = node.get("type", default) in ("ClusterIP", "NodePort")
            if ("loadBalancerIP" in node or "annotations" in node) and not is_internal:
                yield from _addresses(string_map(node.get("annotations")), (*path, "annotations"), node, path)
            pending += (((*path, key), inner) for key, inner in node.items() if type(inner) is dict)


def _addresses(annotations: dict[str, str], field: Path, spec: Any, at: Path = ("spec",)) -> Iterator[Claim]:
    sharing = next((value for key, value in annotations.items() if key.endswith(_SHARING_ANNOTATIONS)), "")
    texts = [((*field, key), annotations.get(key, "")) for key in _ADDRESS_ANNOTATIONS]
    for path, text in (*texts, ((*at, "loadBalancerIP"), text_at(spec, "loadBalancerIP"))):
        for address in text.replace(",", " ").split():
            if address != "0.0.0.0":  # kube-vip's word for DHCP
                yield Claim("address-taken-twice", None, f"the address {address}", path, sharing)


_CLAIMS: dict[str, Callable[[Resource], Iterator[Claim]]] = {
    "Ingress": _of_ingress,
    "HTTPRoute": _of_route,
    "Service": _of_service,
    "Gateway": _of_gateway,
    "HelmRelease": _of_release,
}
