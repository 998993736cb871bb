"""The rules for a pod's spec and template, with those that relate its containers to its volumes and ports."""

import re
from collections.abc import Collection, Iterator

from krm.kyaml.model.nodes import Map, dig
from krm.kyaml.model.source import Path
from krm.schema.validation.problems import Check, Problem, bad_value, conflict, duplicate, missing, under
from krm.schema.validation.rules.metadata import LABELS, LABELS_AND_ANNOTATIONS
from krm.schema.validation.rules.pod import containers, scheduling
from krm.schema.validation.rules.pod.containers import USER_OR_GROUP_ID
from krm.schema.validation.rules.pod.volumes import VOLUME
from krm.schema.validation.rules.quantities import CONTAINER_RESOURCES, POD_RESOURCES, amount
from krm.schema.validation.rules.tables import (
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
    required,
    since,
    unique,
)
from krm.schema.validation.rules.texts import DNS_LABEL, DNS_SUBDOMAIN, IP, QUALIFIED_NAME, text
from krm.schema.validation.wording import suggestion

_APPARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP_ANNOTATIONS = (
    "seccomp.security.alpha.kubernetes.io/pod",
    "container.seccomp.security.alpha.kubernetes.io/",
)
_APPARMOR_NAME = text(
    "(?s)|runtime/default|unconfined|localhost/.*", "runtime/default, unconfined or localhost/NAME"
)
_SECCOMP_NAME = text(
    "(?s)(runtime|docker)/default|unconfined|localhost/.*", "runtime/default, unconfined or localhost/PATH"
)
_DELETION_COST = text("0|-[0-9]{1,10}|[1-9][0-9]{0,9}", "a whole number")
_NOT_ON_WINDOWS = forbidden(
    "appArmorProfile seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy sysctls runAsUser runAsGroup "
    "supplementalGroups supplementalGroupsPolicy capabilities readOnlyRootFilesystem privileged "
    "allowPrivilegeEscalation procMount",
    "in a Windows pod",
)
_NOT_ON_LINUX = forbidden("windowsOptions", "in a Linux pod")


def all_containers(spec: Map) -> list[tuple[Path, Map]]:
    return [
        ((group, index), container)
        for group in ("containers", "initContainers")
        for index, container in enumerate(spec.get(group, ()))
    ]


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
                    if not known:  # the whole list is gone, which is one slip
                        return
                elif group == "volumeDevices" and name in volumes and not _is_claim(volumes[name]):
                    yield conflict("must name a volume that is a claim", *at, related=[("volumes",)])


def _is_claim(volume: Map) -> bool:
    return "persistentVolumeClaim" in volume or "ephemeral" in volume


def _check_host_ports(spec: Map) -> Iterator[Problem]:
    seen = set()
    for path, container in all_containers(spec):
        for index, port in enumerate(container.get("ports", ())):
            if not (number := port.get("hostPort")):
                continue
            at = (*path, "ports", index, "hostPort")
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
            if (dig(handler, "sleep", "seconds") or 0) > spec.get("terminationGracePeriodSeconds", 30):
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
            yield problem._replace(minors=range(33, 1000))
        for index, claim in enumerate(dig(container, "resources", "claims") or ()):
            if claim.get("name") not in (each.get("name") for each in spec.get("resourceClaims", ())):
                at = (*path, "resources", "claims", index, "name")
                problem = conflict(
                    "names none of the pod's resourceClaims", *at, related=[("resourceClaims",)]
                )
                yield problem._replace(minors=range(34, 1000))
        if spec.get("restartPolicy") == "Never":
            for index, policy in enumerate(container.get("resizePolicy", ())):
                if policy.get("restartPolicy") == "RestartContainer":
                    at = (*path, "resizePolicy", index, "restartPolicy")
                    problem = conflict("must be NotRequired in a pod that never restarts", *at)
                    yield problem._replace(minors=range(33, 1000))


def _check_pod_resources(spec: Map) -> Iterator[Problem]:
    """Yield where the containers ask for more than the `resources` of the whole pod."""
    if "resources" not in spec:
        return
    sidecars = [each for each in spec.get("initContainers", ()) if each.get("restartPolicy") == "Always"]
    running = [*spec.get("containers", ()), *sidecars]
    for name, request in spec["resources"].get("requests", {}).items():
        if sum(amount(dig(each, "resources", "requests", name) or 0) for each in running) > amount(request):
            message = "must not be below the sum of the containers' requests"
            yield conflict(message, "resources", "requests", name, related=[("containers",)])
    for name, limit in spec["resources"].get("limits", {}).items():
        for index, container in enumerate(spec.get("containers", ())):
            if amount(dig(container, "resources", "limits", name) or 0) > amount(limit):
                related = [("containers", index, "resources", "limits", name)]
                yield conflict(
                    "must not be below a container's limit", "resources", "limits", name, related=related
                )


def _check_host_namespaces(spec: Map) -> Iterator[Problem]:
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        yield conflict("must not be true beside hostPID", "shareProcessNamespace", related=[("hostPID",)])
    if spec.get("hostUsers") is False:
        for name in filter(spec.get, ("hostNetwork", "hostPID", "hostIPC")):
            problem = conflict("must not be true beside hostUsers: false", name, related=[("hostUsers",)])
            yield problem._replace(minors=range(33, 1000))
    for index, sysctl in enumerate(dig(spec, "securityContext", "sysctls") or ()):
        for field, pattern in (
            ("hostNetwork", r"net[./]"),
            ("hostIPC", r"kernel[./](shm|msg|sem)|fs[./]mqueue"),
        ):
            if spec.get(field) and re.match(pattern, sysctl.get("name", "")):
                yield conflict(f"must not be set beside {field}", "securityContext", "sysctls", index, "name")


def _check_operating_system(spec: Map) -> Iterator[Problem]:
    check = {"windows": _NOT_ON_WINDOWS, "linux": _NOT_ON_LINUX}.get(dig(spec, "os", "name"))
    if check:
        for path, holder in (((), spec), *all_containers(spec)):
            yield from under(check(holder.get("securityContext", {})), *path, "securityContext")


def _check_name_servers(spec: Map) -> Iterator[Problem]:
    if spec.get("dnsPolicy") == "None" and not dig(spec, "dnsConfig", "nameservers"):
        yield missing("dnsConfig", "nameservers", why="when dnsPolicy is None")


def _check_account_alias(spec: Map) -> Iterator[Problem]:
    if is_set(spec, "serviceAccount") and not is_set(spec, "serviceAccountName"):
        yield from under(DNS_SUBDOMAIN(spec["serviceAccount"]), "serviceAccount")


_SYSCTL_PART = "[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"
_SEARCH_PART = "_?[a-z0-9](?:[-_a-z0-9]*[a-z0-9])?"
_SECURITY_CONTEXT = fields(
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
        before(33, each(lambda name: DNS_SUBDOMAIN(name.removesuffix(".")))),
        since(
            33, each(text(rf"\.|{_SEARCH_PART}(?:\.{_SEARCH_PART})*\.?", "a domain name in lower case", 254))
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
    _check_operating_system,
    _check_name_servers,
    _check_account_alias,
    since(34, _check_pod_resources),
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
    resourceClaims=since(
        34,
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
    resources=since(34, POD_RESOURCES),
    os=fields(name=among("linux windows")),
    not_empty="runtimeClassName preemptionPolicy",
)


def _as_annotation(profile: Map) -> str:
    names = {
        "Unconfined": "unconfined",
        "RuntimeDefault": "runtime/default",
        "Localhost": f"localhost/{profile.get('localhostProfile')}",
    }
    return names.get(profile.get("type", ""), "")


def _check_annotations(pod: Map) -> Iterator[Problem]:
    for key, value in (dig(pod, "metadata", "annotations") or {}).items():
        at = "metadata", "annotations", key
        if key.startswith(_APPARMOR_ANNOTATION):
            yield from under(_APPARMOR_NAME(value), *at)
            by_name = {
                container.get("name"): container for _, container in all_containers(pod.get("spec", {}))
            }
            container = by_name.get(key.removeprefix(_APPARMOR_ANNOTATION))
            profile = dig(container, "securityContext", "appArmorProfile")
            if profile and _as_annotation(profile) not in ("", value):
                yield conflict("must agree with the container's appArmorProfile", *at, help="remove it")
            if container is None:
                related = [("spec", "containers"), ("spec", "initContainers")]
                yield conflict("names no container of the pod", *at, related=related)
        elif key == _SECCOMP_ANNOTATIONS[0] or key.startswith(_SECCOMP_ANNOTATIONS[1]):
            yield from under(_SECCOMP_NAME(value), *at)
        elif key == "controller.kubernetes.io/pod-deletion-cost":
            yield from under(_DELETION_COST(value), *at)


def _check_images(spec: Map) -> Iterator[Problem]:
    for path, container in all_containers(spec):
        if (image := container.get("image", "")) != image.strip():
            yield bad_value("must not start or end with white space", *path, "image")


def _check_gates(spec: Map) -> Iterator[Problem]:
    if is_set(spec, "schedulingGates"):
        yield from forbidden("nodeName", "beside schedulingGates")(spec)


TEMPLATE_WITHOUT_VOLUME_USES = fields(
    _check_annotations, metadata=LABELS_AND_ANNOTATIONS, spec=_SPEC, required="spec"
)
TEMPLATE = fields(TEMPLATE_WITHOUT_VOLUME_USES, spec=check_volume_uses)
POD: Check = fields(
    _check_annotations, spec=all_of(_SPEC, check_volume_uses, _check_images, _check_gates), required="spec"
)
