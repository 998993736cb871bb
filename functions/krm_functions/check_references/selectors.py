"""Report label selectors that pick nothing, and port names that the picked pods or Services lack."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from krm.sdk import Resource, ResourceList, did_you_mean
from krm.sdk.cluster import (
    Key,
    Path,
    PodTemplate,
    Suggestion,
    dig,
    maps_at,
    matches_labels,
    string_map,
    text_at,
    typo_of,
)

from .evidence import Evidence
from .parts import is_for_nginx

# Controllers add these labels to pods, and service meshes add these ports.
_ADDED_LABELS = (
    *("statefulset.kubernetes.io/", "apps.kubernetes.io/", "batch.kubernetes.io/", "job-name"),
    *("controller-", "pod-template-", "rollouts-", "deploymentconfig"),
)
# A clustered program sets a label of such a name on its own pods.
_ROLE_LABEL = re.compile(r"(?i)active|leader|primary|master|role|sealed")
_ADDED_PORTS = ("http-envoy-prom", "linkerd-", "dapr-")
# Every cluster has the Service default/kubernetes with these labels.
_API_SERVER = {"component": "apiserver", "provider": "kubernetes"}
_SERVICE_NAME = "kubernetes.io/service-name"
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")


class _Selecting(NamedTuple):
    group: str
    picks: str
    ports: tuple[str, str] = ("", "")
    """The list in `spec`, and the field of its entries, that name a port of what is picked."""


_SELECTING = {
    "Service": _Selecting("", "pod", ("ports", "targetPort")),
    "PodDisruptionBudget": _Selecting("policy", "pod"),
    "PodMonitor": _Selecting("monitoring.coreos.com", "pod", ("podMetricsEndpoints", "port")),
    "ServiceMonitor": _Selecting("monitoring.coreos.com", "Service", ("endpoints", "port")),
}


class _Candidate(NamedTuple):
    resource: Resource
    labels: Mapping[str, str]
    port_names: list[str]


class _Candidates:
    """Pods or Services, indexed by namespace and label."""

    def __init__(self, candidates: Iterable[_Candidate]) -> None:
        self._by_label: dict[tuple[str, str, str], list[_Candidate]] = {}
        self.by_name: dict[tuple[str, str], _Candidate] = {}
        for each in candidates:
            self.by_name[each.resource.namespace, each.resource.name] = each
            for key, value in each.labels.items():
                self._by_label.setdefault((each.resource.namespace, key, value), []).append(each)

    def picked(self, namespace: str, selector: Any, pairs: Mapping[str, str]) -> list[_Candidate]:
        rarest = min((self._by_label.get((namespace, *pair), []) for pair in pairs.items()), key=len)
        return [each for each in rarest if matches_labels(selector, each.labels)]


def check_selectors(evidence: Evidence, items: ResourceList) -> None:
    cluster = evidence.cluster
    services = (each for each in cluster.of_kind("Service") if not each.group)
    candidates = {
        "pod": _Candidates(_Candidate(pod.owner, _labels(pod), _port_names(pod)) for pod in cluster.pods),
        "Service": _Candidates(
            _Candidate(each, each.labels, _names(maps_at(each.body, "spec", "ports"))) for each in services
        ),
    }
    for resource in cluster.of_kind(*_SELECTING):
        if resource.group == (row := _SELECTING[resource.kind]).group:
            _check_selector(resource, row, candidates[row.picks], evidence, items)
    for pod in cluster.pods:
        _check_probes(pod, items)
    for endpoints in cluster.of_kind("Endpoints", "EndpointSlice"):
        name = endpoints.name if endpoints.kind == "Endpoints" else endpoints.labels.get(_SERVICE_NAME, "")
        if service := candidates["Service"].by_name.get((endpoints.namespace, name)):
            _check_endpoints(endpoints, service.resource, evidence, items)


def _labels(pod: PodTemplate) -> Mapping[str, str]:
    """Add the labels that the workload selects, since validation already reports a template without them."""
    return string_map(dig(pod.owner.body, "spec", "selector", "matchLabels")) | dict(pod.labels)


def _check_selector(
    resource: Resource, row: _Selecting, candidates: _Candidates, evidence: Evidence, items: ResourceList
) -> None:
    spec = resource.body.get("spec")
    selector = dig(spec, "selector") if row.group else {"matchLabels": dig(spec, "selector")}
    pairs = string_map(dig(selector, "matchLabels"))
    pairs_text = ",".join(f"{key}={value}" for key, value in pairs.items())
    is_open = dig(spec, "namespaceSelector", "any") or text_at(spec, "type") == "ExternalName"
    if not pairs or is_open or "$" in pairs_text or any(key.startswith(_ADDED_LABELS) for key in pairs):
        return
    listed = dig(spec, "namespaceSelector", "matchNames")
    namespaces = list(map(str, listed)) if listed and type(listed) is list else [resource.namespace]
    if picked := [each for name in namespaces for each in candidates.picked(name, selector, pairs)]:
        _check_port_names(resource, row, picked, evidence, items)
        return
    if any(map(_ROLE_LABEL.search, pairs)) or pairs.items() <= _API_SERVER.items():
        return
    namesake = _namesake(resource, namespaces[0], candidates, evidence)
    is_produced = (
        any(evidence.producers.named_like(Key("", name, value)))
        for name in namespaces
        for value in pairs.values()
    )
    help = _difference(pairs, namesake) if namesake else ""
    is_typo = namesake and any(typo_of(value, namesake.labels.values()) for value in pairs.values())
    is_near_miss = help and (is_typo or not any(is_produced))
    if is_near_miss or all(map(evidence.is_in_sight, namespaces)):
        message = f"the selector of {resource} matches no {row.picks}: {pairs_text}"
        items.warn(
            "selector-unmatched",
            message,
            help=help,
            resource=resource,
            field=("spec", "selector"),
            is_suspicion=not (is_near_miss or evidence.sees_all),
        )


def _namesake(
    resource: Resource, namespace: str, candidates: _Candidates, evidence: Evidence
) -> _Candidate | None:
    """Return the workload or Service that the same unit has under the name, with or without a suffix."""
    owners = evidence.cluster.owners
    for name in (resource.name, resource.name.rpartition("-")[0]):
        found = candidates.by_name.get((namespace, name))
        if found and owners.get(found.resource) is owners.get(resource):
            return found
    return None


def _difference(pairs: Mapping[str, str], namesake: _Candidate) -> str:
    for key, value in pairs.items():
        if (own := namesake.labels.get(key)) != value and "$" not in (own or ""):
            where = (
                namesake.resource
                if namesake.resource.kind == "Service"
                else f"the pod of {namesake.resource}"
            )
            return f"{where} has no label {key}" if own is None else f"{where} has {key}={own}"
    return ""


def _check_port_names(
    resource: Resource, row: _Selecting, picked: Sequence[_Candidate], evidence: Evidence, items: ResourceList
) -> None:
    known = [name for each in picked for name in each.port_names]
    entries, field = row.ports
    names = [entry.get(field) for entry in maps_at(resource.body, "spec", entries)]
    # Vendors ship Services with ports for features that are off, and for metrics that nothing scrapes.
    has_more = "metrics" in f"{resource.name} {names}" or any(name in known for name in names)
    is_spare = resource.kind == "Service" and has_more and not evidence.is_named(Key.of(resource))
    for index, name in enumerate(names):
        path = ("spec", entries, index, field)
        _check_port_name(resource, path, name, known, str(picked[0].resource), items, is_spare)


def _check_endpoints(endpoints: Resource, service: Resource, evidence: Evidence, items: ResourceList) -> None:
    """A Service finds the ports of its endpoints by name, also by an empty one."""
    wanted = {text_at(each, "name") for each in maps_at(service.body, "spec", "ports")}
    holders = maps_at(endpoints.body, "subsets") or [endpoints.body]
    names = {text_at(port, "name") for each in holders for port in maps_at(each, "ports")}
    spec = service.body.get("spec")
    if (
        text_at(spec, "type") == "ExternalName"
        or text_at(spec, "clusterIP") == "None"
        or dig(spec, "selector")
    ):
        return
    if names - wanted and (lacking := sorted(wanted - names)) and "$" not in "".join(names | wanted):
        message = f"{endpoints} names its ports otherwise than {service}, so a port has no endpoints"
        help = f"the Service has {', '.join(lacking)}" if all(lacking) else "the Service's port has no name"
        field = ("subsets", 0, "ports") if "subsets" in endpoints.body else ("ports",)
        may_work = any(map(is_for_nginx, evidence.cluster.of_kind("Ingress")))
        items.warn("port-missing", message, help=help, resource=endpoints, field=field, is_suspicion=may_work)


def _check_probes(pod: PodTemplate, items: ResourceList) -> None:
    for path, container in _containers(pod):
        for probe in _PROBES:
            for action in ("httpGet", "tcpSocket") if probe in container else ():
                if isinstance(name := dig(container, probe, action, "port"), str):
                    known, holder = _names(maps_at(container, "ports")), "its container"
                    _check_port_name(pod.owner, (*path, probe, action, "port"), name, known, holder, items)


def _check_port_name(
    resource: Resource,
    field: Path,
    name: Any,
    known: list[str],
    holder: str,
    items: ResourceList,
    is_spare: bool = False,
) -> None:
    if not isinstance(name, str) or not name or name in known or name.isdecimal():
        return
    if not name.startswith(_ADDED_PORTS) and "$" not in "".join((name, *known)):
        listed = ", ".join(dict.fromkeys(known))
        help = did_you_mean(name, known, f"it has {listed}" if known else "it has no named port")
        message = f'{resource} names the port "{name}", which {holder} lacks'
        is_suspicion = is_spare and not isinstance(help, Suggestion)
        items.warn(
            "port-missing", message, help=help, resource=resource, field=field, is_suspicion=is_suspicion
        )


def _containers(pod: PodTemplate) -> Iterator[tuple[Path, dict[str, Any]]]:
    for field in ("containers", "initContainers"):
        for index, container in enumerate(maps_at(pod.spec, field)):
            yield (*pod.path, "spec", field, index), container


def _port_names(pod: PodTemplate) -> list[str]:
    return _names(port for _, container in _containers(pod) for port in maps_at(container, "ports"))


def _names(ports: Iterable[Any]) -> list[str]:
    return [name for port in ports if (name := text_at(port, "name"))]
