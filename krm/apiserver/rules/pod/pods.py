"""The rules for a pod's spec and template, with those that relate its containers to its volumes and ports."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from krm.apiserver.problems import Check, Problem, bad_value, conflict, duplicate, missing, under
from krm.apiserver.rules.metadata import LABELS, LABELS_AND_ANNOTATIONS
from krm.apiserver.rules.pod import containers, scheduling
from krm.apiserver.rules.pod.annotations import check_annotations
from krm.apiserver.rules.pod.containers import USER_OR_GROUP_ID, all_containers
from krm.apiserver.rules.pod.systems import SYSTEM
from krm.apiserver.rules.pod.volumes import VOLUME
from krm.apiserver.rules.quantities import CONTAINER_RESOURCES, POD_RESOURCES, amount
from krm.apiserver.rules.tables import (
    all_of,
    among,
    at_most,
    between,
    each,
    exclusive,
    fields,
    forbidden,
    is_set,
    relaxed_by,
    required,
    since,
    unique,
    with_gate,
)
from krm.apiserver.rules.texts import DNS_LABEL, DNS_SUBDOMAIN, IP, QUALIFIED_NAME, text
from krm.apiserver.wording import suggestion
from krm.kyaml.nodes import Map, dig


def _check_container_names(spec: Map) -> Iterator[Problem]:
    if "initContainers" in spec:
        names = {container.get("name") for container in spec.get("containers", ())}
        for index, container in enumerate(spec["initContainers"]):
            if container.get("name") and container["name"] in names:
                yield duplicate("the name of a container", "initContainers", index, "name")


def check_volume_uses(spec: Map, claim_templates: Collection[str] = ()) -> Iterator[Problem]:
    """Yield a problem for the first use of each volume that is not there."""
    volumes = {volume.get("name", ""): volume for volume in spec.get("volumes", ())}
    known = {*volumes, *claim_templates}
    claims = {*claim_templates, *(name for name, volume in volumes.items() if _is_claim(volume))}
    reported = {"", None}
    for path, container in all_containers(spec):
        for group in ("volumeMounts", "volumeDevices"):
            for index, use in enumerate(container.get(group, ())):
                name, at = use.get("name"), (*path, group, index, "name")
                if name not in known and name not in reported:
                    reported.add(name)
                    help = suggestion(name, sorted(known)) or "add it to volumes"
                    problem = conflict("names no volume of the pod", *at, related=[("volumes",)], help=help)
                    yield problem._replace(reads=("name", "metadata"))
                    if not (known or "$" in name):  # the whole list is gone, which is one mistake
                        return
                elif group == "volumeDevices" and name in volumes and name not in claims:
                    yield conflict("must name a volume that is a claim", *at, related=[("volumes",)])


def _is_claim(volume: Map) -> bool:
    return "persistentVolumeClaim" in volume or "ephemeral" in volume


def _check_host_ports(spec: Map, *, is_pod: bool = False) -> Iterator[Problem]:
    """Check the host ports of a Pod.

    On the host's network a Pod, but not a template, takes each container port for a host port.
    """
    default = "containerPort" if is_pod and spec.get("hostNetwork") else "hostPort"
    seen = set()
    for path, container in all_containers(spec):
        for index, port in enumerate(container.get("ports", ())):
            field = "hostPort" if port.get("hostPort") else default
            if not (number := port.get(field)):
                continue
            at = (*path, "ports", index, field)
            # Init containers run one after another, so each may use the same port.
            key = (
                path if path[0] == "initContainers" else (),
                number,
                port.get("protocol") or "TCP",
                port.get("hostIP", ""),
            )
            if key in seen:
                yield duplicate("a host port of this pod", *at)
            elif spec.get("hostNetwork") and number != port.get("containerPort") and path[0] == "containers":
                yield conflict("must equal containerPort on the host's network", *at, related=[at[:-1]])
            seen.add(key)


def _check_container_needs(spec: Map) -> Iterator[Problem]:
    """Yield what containers ask for that the pod does not give."""
    for path, container in all_containers(spec):
        for hook, handler in container.get("lifecycle", {}).items():
            seconds = dig(handler, "sleep", "seconds")
            if seconds and seconds > spec.get("terminationGracePeriodSeconds", 30):
                at = (*path, "lifecycle", hook, "sleep", "seconds")
                message = "must not be above the pod's terminationGracePeriodSeconds, which is 30 by default"
                yield conflict(message, *at, related=[("terminationGracePeriodSeconds",)])
        if (
            dig(container, "securityContext", "procMount") == "Unmasked"
            and spec.get("hostUsers") is not False
        ):
            problem = conflict(
                "can be Unmasked only with hostUsers: false", *path, "securityContext", "procMount"
            )
            yield problem._replace(needs_gate="ProcMountType")
        if container.get("volumeDevices") and spec.get("hostUsers") is False:
            message = "must not be set beside hostUsers: false"
            problem = conflict(message, *path, "volumeDevices", related=[("hostUsers",)])
            yield problem._replace(minors=range(34, 1000))
        for index, claim in enumerate(dig(container, "resources", "claims") or ()):
            if claim.get("name") not in (each.get("name") for each in spec.get("resourceClaims", ())):
                at = (*path, "resources", "claims", index, "name")
                problem = conflict(
                    "names none of the pod's resourceClaims", *at, related=[("resourceClaims",)]
                )
                yield problem._replace(needs_gate="DynamicResourceAllocation")
        if spec.get("restartPolicy") == "Never":
            for index, policy in enumerate(container.get("resizePolicy", ())):
                if policy.get("restartPolicy") == "RestartContainer":
                    at = (*path, "resizePolicy", index, "restartPolicy")
                    problem = conflict("must be NotRequired in a pod that never restarts", *at)
                    yield problem._replace(needs_gate="InPlacePodVerticalScaling")


def _demand(spec: Map, name: str, sides: tuple[str, ...]) -> Decimal:
    """Return the most that the containers need at one time. The first of `sides` that has a value counts."""

    def need(container: Map) -> Decimal:
        given = (dig(container, "resources", side, name) for side in sides)
        return amount(next((each for each in given if each is not None), 0))

    sidecars = peak = Decimal(0)
    for container in spec.get("initContainers", ()):
        peak = max(peak, sidecars + need(container))
        if container.get("restartPolicy") == "Always":
            sidecars += need(container)
    return max(peak, sidecars + sum(map(need, spec.get("containers", ()))))


def _check_pod_resources(spec: Map) -> Iterator[Problem]:
    """Yield where the containers ask for more than the `resources` of the whole pod."""
    if "resources" not in spec:
        return
    yield from _check_demand(spec, "requests", ("requests",))
    for name, limit in spec["resources"].get("limits", {}).items():
        for index, container in enumerate(spec.get("containers", ())):
            if amount(dig(container, "resources", "limits", name) or 0) > amount(limit):
                related = [("containers", index, "resources", "limits", name)]
                yield conflict(
                    "must not be below a container's limit", "resources", "limits", name, related=related
                )


def _check_demand(spec: Map, bound: str, sides: tuple[str, ...]) -> Iterator[Problem]:
    for name, quantity in (dig(spec, "resources", bound) or {}).items():
        if _demand(spec, name, sides) > amount(quantity):
            message = "must not be below the sum of the containers' requests"
            yield conflict(message, "resources", bound, name, related=[("containers",), ("initContainers",)])


def _check_default_requests(spec: Map) -> Iterator[Problem]:
    """Check the requests that a Pod takes from its limits.

    In a Pod, but not in a template, a limit stands in for a request that is not given.
    """
    problems = [
        each
        for bound in ("requests", "limits")
        for each in _check_demand(spec, bound, ("requests", "limits"))
    ]
    yield from problems[:1]


def _check_host_namespaces(spec: Map) -> Iterator[Problem]:
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        yield conflict("must not be true beside hostPID", "shareProcessNamespace", related=[("hostPID",)])
    if spec.get("hostUsers") is False:
        for name in filter(spec.get, ("hostNetwork", "hostPID", "hostIPC")):
            problem = conflict("must not be true beside hostUsers: false", name, related=[("hostUsers",)])
            lifting = "UserNamespacesHostNetworkSupport" if name == "hostNetwork" else ""
            yield problem._replace(needs_gate="UserNamespacesSupport", lifted_by_gate=lifting)
    for index, sysctl in enumerate(dig(spec, "securityContext", "sysctls") or ()):
        for field, pattern in (
            ("hostNetwork", r"net[./]"),
            ("hostIPC", r"kernel[./](shm|msg|sem)|fs[./]mqueue"),
        ):
            if spec.get(field) and re.match(pattern, sysctl.get("name", "")):
                yield conflict(f"must not be set beside {field}", "securityContext", "sysctls", index, "name")


def _check_name_servers(spec: Map) -> Iterator[Problem]:
    if spec.get("dnsPolicy") == "None" and not dig(spec, "dnsConfig", "nameservers"):
        yield missing("dnsConfig", "nameservers", why="when dnsPolicy is None")


def _check_account_alias(spec: Map) -> Iterator[Problem]:
    if is_set(spec, "serviceAccount") and not is_set(spec, "serviceAccountName"):
        yield from under(DNS_SUBDOMAIN(spec["serviceAccount"]), "serviceAccount")


_SYSCTL_PART = "[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"
_SEARCH_PART = "_?[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"
_SECURITY_CONTEXT = fields(
    since(33, fields(not_empty="supplementalGroupsPolicy")),
    runAsUser=USER_OR_GROUP_ID,
    runAsGroup=USER_OR_GROUP_ID,
    fsGroup=USER_OR_GROUP_ID,
    supplementalGroups=each(USER_OR_GROUP_ID),
    sysctls=all_of(
        each(
            fields(
                name=text(rf"(?:{_SYSCTL_PART}[./])*{_SYSCTL_PART}", "a name such as net.core.somaxconn", 253)
            )
        ),
        unique("name"),
    ),
    seccompProfile=containers.SECCOMP_PROFILE,
    appArmorProfile=containers.APPARMOR_PROFILE,
    windowsOptions=containers.WINDOWS_OPTIONS,
    seLinuxChangePolicy=since(33, among("Recursive MountOption")),
    not_empty="fsGroupChangePolicy",
)
_DNS_CONFIG = fields(
    nameservers=all_of(at_most(3), each(IP)),
    searches=all_of(
        at_most(32),
        each(
            relaxed_by(
                "RelaxedDNSSearchValidation",
                lambda name: DNS_SUBDOMAIN(name.removesuffix(".")),
                text(rf"\.|{_SEARCH_PART}(?:\.{_SEARCH_PART})*\.?", "a domain name in lower case", 254),
            )
        ),
    ),
    options=each(required("name")),
)
# All but `check_volume_uses`, to which a StatefulSet adds volumes.
_SPEC = fields(
    _check_container_names,
    _check_host_ports,
    _check_container_needs,
    _check_host_namespaces,
    SYSTEM,
    _check_name_servers,
    _check_account_alias,
    with_gate("PodLevelResources", _check_pod_resources),
    forbidden("ephemeralContainers", "in a new pod"),
    containers=each(containers.CONTAINER),
    initContainers=each(containers.INIT_CONTAINER),
    volumes=each(VOLUME),
    nodeSelector=LABELS,
    affinity=scheduling.AFFINITY,
    tolerations=each(scheduling.TOLERATION),
    topologySpreadConstraints=each(scheduling.SPREAD_CONSTRAINT),
    securityContext=_SECURITY_CONTEXT,
    serviceAccountName=DNS_SUBDOMAIN,
    nodeName=DNS_SUBDOMAIN,
    priorityClassName=DNS_SUBDOMAIN,
    runtimeClassName=DNS_SUBDOMAIN,
    hostname=DNS_LABEL,
    subdomain=DNS_LABEL,
    activeDeadlineSeconds=between(1, 2**31 - 1),
    dnsConfig=_DNS_CONFIG,
    hostAliases=each(fields(ip=IP, hostnames=each(DNS_SUBDOMAIN))),
    readinessGates=each(fields(conditionType=QUALIFIED_NAME)),
    schedulingGates=each(fields(name=QUALIFIED_NAME)),
    resourceClaims=with_gate(
        "DynamicResourceAllocation",
        each(
            fields(
                exclusive("core.v1.PodResourceClaim"),
                name=DNS_LABEL,
                resourceClaimName=DNS_SUBDOMAIN,
                resourceClaimTemplateName=DNS_SUBDOMAIN,
            )
        ),
    ),
    overhead=CONTAINER_RESOURCES,
    resources=with_gate("PodLevelResources", POD_RESOURCES),
    os=fields(name=among("linux windows")),
    not_empty="runtimeClassName preemptionPolicy",
)


def _check_images(spec: Map) -> Iterator[Problem]:
    for path, container in all_containers(spec):
        if (image := container.get("image", "")) != image.strip():
            yield bad_value("must not start or end with white space", *path, "image")


def _check_gates(spec: Map) -> Iterator[Problem]:
    if is_set(spec, "schedulingGates"):
        yield from forbidden("nodeName", "beside schedulingGates")(spec)


def _check_ephemeral_claims(pod: Map) -> Iterator[Problem]:
    volumes, name = dig(pod, "spec", "volumes") or (), dig(pod, "metadata", "name")
    made = {f"{name}-{each.get('name')}" for each in volumes if "ephemeral" in each}
    for index, volume in enumerate(volumes):
        if name and dig(volume, "persistentVolumeClaim", "claimName") in made:
            at = "spec", "volumes", index, "persistentVolumeClaim", "claimName"
            yield conflict("must not name the claim of an ephemeral volume", *at)


TEMPLATE_WITHOUT_VOLUME_USES = fields(
    check_annotations, metadata=LABELS_AND_ANNOTATIONS, spec=_SPEC, required="spec"
)
TEMPLATE = fields(TEMPLATE_WITHOUT_VOLUME_USES, spec=check_volume_uses)
_POD_SPEC = all_of(
    _SPEC,
    check_volume_uses,
    _check_images,
    _check_gates,
    lambda spec: _check_host_ports(spec, is_pod=True),
    with_gate("PodLevelResources", _check_default_requests),
)
POD: Check = fields(check_annotations, _check_ephemeral_claims, spec=_POD_SPEC, required="spec")
