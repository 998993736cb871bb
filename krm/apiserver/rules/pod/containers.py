"""The rules for one container: ports, environment, probes, mounts and security context."""

import re
from collections.abc import Iterable, Iterator

from krm.apiserver.formats import parse_quantity
from krm.apiserver.problems import Check, Problem, bad_value, conflict
from krm.apiserver.rules.quantities import RESOURCE_REQUIREMENTS
from krm.apiserver.rules.tables import (
    all_of,
    among,
    at_least,
    at_most,
    before,
    between,
    each,
    exclusive,
    fields,
    forbidden,
    relaxed_by,
    required,
    since,
    test,
    unique,
    when,
    with_gate,
    zero_or,
)
from krm.apiserver.rules.texts import (
    ANY_CASE_QUALIFIED_NAME,
    CONFIG_KEY,
    DNS_LABEL,
    DNS_SUBDOMAIN,
    NO_BACKSTEPS,
    PORT_NAME,
    QUALIFIED_NAME,
    RELATIVE_PATH,
    check_port,
    check_port_number,
    text,
)
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig

USER_OR_GROUP_ID = between(0, 2**31 - 1)
_SUBSCRIPTS = {"labels": QUALIFIED_NAME, "annotations": ANY_CASE_QUALIFIED_NAME}
_RESOURCE_FIELDS = [
    f"{side}.{name}" for side in ("limits", "requests") for name in ("cpu", "memory", "ephemeral-storage")
]
_DECIMAL_UNITS, _BINARY_UNITS = ([base**power for power in range(7)] for base in (1000, 1024))


def all_containers(spec: Map) -> list[tuple[Path, Map]]:
    return [
        ((group, index), container)
        for group in ("containers", "initContainers")
        for index, container in enumerate(spec.get(group, ()))
    ]


def field_reference(paths: str) -> Check:
    """Check a `fieldRef` that may name one label, one annotation, or one of the `paths`."""
    plain = among(paths)

    def check_path(path: str) -> Iterable[Problem]:
        if subscript := re.fullmatch(r"(?s)metadata\.(labels|annotations)\['(.*)'\]", path):
            return _SUBSCRIPTS[subscript[1]](subscript[2])
        # The old name of `spec.nodeName`.
        return plain("spec.nodeName" if path == "spec.host" else path)

    return fields(apiVersion=among("v1"), fieldPath=check_path)


def _check_resource_field(name: str) -> Iterable[Problem]:
    is_huge_pages = name.startswith(("limits.hugepages-", "requests.hugepages-"))
    return () if is_huge_pages else among(" ".join(_RESOURCE_FIELDS))(name)


def _check_divisor(reference: Map) -> Iterator[Problem]:
    divisor = parse_quantity(reference.get("divisor", 0))
    is_cpu = reference.get("resource", "").endswith(".cpu")
    # The server compares how it would print the quantity, and prints 1024 otherwise than 1Ki.
    units = _BINARY_UNITS if str(reference.get("divisor")).endswith("i") else _DECIMAL_UNITS
    if divisor and (divisor * 1000 not in (1, 1000) if is_cpu else divisor not in units):
        message = "must be 1 or 1m" if is_cpu else "must be 1, or one unit such as 1Mi"
        yield conflict(message, "divisor", related=[("resource",)])


RESOURCE_REFERENCE = fields(_check_divisor, resource=_check_resource_field)
_KEY_REFERENCE = fields(name=DNS_SUBDOMAIN, key=CONFIG_KEY, required="name")
_VARIABLE_NAME = relaxed_by(
    "RelaxedEnvironmentVariableValidation",
    text(r"(?!\.\Z|\.\.)[-._a-zA-Z][-._a-zA-Z0-9]*", 'letters, digits, "_", "-" and ".", not from a digit'),
    text("[ -<>-~]+", 'printable ASCII characters other than "="'),
)
_VARIABLE = fields(
    exclusive("core.v1.EnvVar"),
    name=_VARIABLE_NAME,
    valueFrom=fields(
        exclusive("core.v1.EnvVarSource"),
        fieldRef=field_reference(
            "metadata.name metadata.namespace metadata.uid spec.nodeName spec.serviceAccountName "
            "status.hostIP status.podIP status.hostIPs status.podIPs"
        ),
        resourceFieldRef=RESOURCE_REFERENCE,
        configMapKeyRef=_KEY_REFERENCE,
        secretKeyRef=_KEY_REFERENCE,
        fileKeyRef=fields(volumeName=DNS_LABEL, path=NO_BACKSTEPS),
    ),
)
# The server checks these names as prefixes, so it lets a final "-" pass.
_SOURCE_REFERENCE = fields(name=lambda name: DNS_SUBDOMAIN(re.sub(r".-\Z", "a", name)), required="name")
_VARIABLES_SOURCE = fields(
    exclusive("core.v1.EnvFromSource"),
    prefix=_VARIABLE_NAME,
    configMapRef=_SOURCE_REFERENCE,
    secretRef=_SOURCE_REFERENCE,
)

_HANDLERS = fields(
    exec=required("command"),
    httpGet=fields(
        port=check_port, httpHeaders=each(fields(name=text("[-A-Za-z0-9]+", 'letters, digits and "-"')))
    ),
    tcpSocket=fields(port=check_port),
    grpc=fields(port=check_port_number),
    sleep=relaxed_by(
        "PodLifecycleSleepActionAllowZero",
        fields(seconds=at_least(1), required="seconds"),
        fields(seconds=at_least(0)),
    ),
)
_PROBE = fields(
    exclusive("core.v1.Probe"),
    _HANDLERS,
    initialDelaySeconds=at_least(0),
    timeoutSeconds=at_least(0),
    periodSeconds=at_least(0),
    successThreshold=at_least(0),
    failureThreshold=at_least(0),
    terminationGracePeriodSeconds=at_least(1),
)
_RESTARTING_PROBE = fields(_PROBE, successThreshold=test(lambda count: count <= 1, "must be 1 in this probe"))
_HOOK = all_of(exclusive("core.v1.LifecycleHandler"), _HANDLERS)

SECCOMP_PROFILE = fields(
    exclusive("core.v1.SeccompProfile"),
    when(
        "type",
        "Localhost",
        lambda profile: () if "localhostProfile" in profile else required("localhostProfile")(profile),
    ),
    when("type", "RuntimeDefault Unconfined", fields(not_empty="localhostProfile")),
    localhostProfile=RELATIVE_PATH,
)
APPARMOR_PROFILE = fields(
    exclusive("core.v1.AppArmorProfile"),
    when("type", "Localhost", required("localhostProfile")),
    localhostProfile=text(lambda name: name == name.strip(), "free of white space at its ends", 4095),
)
WINDOWS_OPTIONS = fields(
    runAsUserName=text(r'([^\\]+\\)?[^"/\\:;|=,+*?<>@\[\]]+', "a Windows user, perhaps after a domain"),
    gmsaCredentialSpecName=DNS_SUBDOMAIN,
    not_empty="gmsaCredentialSpecName gmsaCredentialSpec runAsUserName",
)


def _check_privilege_escalation(context: Map) -> Iterator[Problem]:
    if context.get("allowPrivilegeEscalation") is not False:
        return
    if context.get("privileged"):
        yield conflict(
            "must not be false in a privileged container",
            "allowPrivilegeEscalation",
            related=[("privileged",)],
        )
    if "CAP_SYS_ADMIN" in (dig(context, "capabilities", "add") or ()):
        yield conflict(
            "must not be false with CAP_SYS_ADMIN", "allowPrivilegeEscalation", related=[("capabilities",)]
        )


_SECURITY_CONTEXT = fields(
    _check_privilege_escalation,
    with_gate("ProcMountType", fields(not_empty="procMount")),
    runAsUser=USER_OR_GROUP_ID,
    runAsGroup=USER_OR_GROUP_ID,
    seccompProfile=SECCOMP_PROFILE,
    appArmorProfile=APPARMOR_PROFILE,
    windowsOptions=WINDOWS_OPTIONS,
)


def _check_recursive_read_only(mount: Map) -> Iterator[Problem]:
    if mount.get("recursiveReadOnly") in ("Enabled", "IfPossible"):
        if not mount.get("readOnly"):
            yield conflict("needs readOnly: true", "recursiveReadOnly", related=[("readOnly",)])
        elif mount.get("mountPropagation", "None") != "None":
            yield conflict(
                "must not be set beside mountPropagation",
                "recursiveReadOnly",
                related=[("mountPropagation",)],
            )


_MOUNT = fields(
    exclusive("core.v1.VolumeMount"),
    since(31, _check_recursive_read_only),
    subPath=RELATIVE_PATH,
    subPathExpr=RELATIVE_PATH,
    recursiveReadOnly=since(31, among("Disabled IfPossible Enabled")),
    not_empty="mountPropagation",
)


def _check_mounts(container: Map) -> Iterator[Problem]:
    mounts = container.get("volumeMounts", ())
    for index, mount in enumerate(mounts):
        if mount.get("mountPropagation") == "Bidirectional" and not dig(
            container, "securityContext", "privileged"
        ):
            message = "can be Bidirectional only in a privileged container"
            yield conflict(message, "volumeMounts", index, "mountPropagation", related=[("securityContext",)])
    if devices := container.get("volumeDevices"):
        for field, mounted in (("name", "name"), ("devicePath", "mountPath")):
            taken = {mount.get(mounted) for mount in mounts}
            for index, device in enumerate(devices):
                if device.get(field) in taken:
                    yield conflict(
                        "is also in volumeMounts", "volumeDevices", index, field, related=[("volumeMounts",)]
                    )


_RESTART_RULES = fields(
    lambda container: required("restartPolicy")(container) if container.get("restartPolicyRules") else (),
    restartPolicy=among("Always Never OnFailure"),
    restartPolicyRules=all_of(
        at_most(20), each(fields(exitCodes=fields(operator=among("In NotIn")), required="exitCodes"))
    ),
    not_empty="restartPolicy",
)
_CONTAINER = fields(
    _check_mounts,
    with_gate("ContainerRestartRules", _RESTART_RULES),
    name=DNS_LABEL,
    ports=all_of(
        each(fields(name=PORT_NAME, containerPort=check_port_number, hostPort=zero_or(check_port_number))),
        unique("name"),
    ),
    env=each(_VARIABLE),
    envFrom=each(_VARIABLES_SOURCE),
    resources=fields(RESOURCE_REQUIREMENTS, claims=each(fields(request=DNS_LABEL))),
    volumeMounts=each(_MOUNT),
    volumeDevices=all_of(each(fields(devicePath=NO_BACKSTEPS)), unique("name")),
    livenessProbe=_RESTARTING_PROBE,
    startupProbe=_RESTARTING_PROBE,
    readinessProbe=all_of(_PROBE, forbidden("terminationGracePeriodSeconds", "in a readiness probe")),
    lifecycle=fields(postStart=_HOOK, preStop=_HOOK),
    securityContext=_SECURITY_CONTEXT,
    resizePolicy=with_gate(
        "InPlacePodVerticalScaling",
        all_of(
            each(
                fields(resourceName=among("cpu memory"), restartPolicy=among("NotRequired RestartContainer"))
            ),
            unique("resourceName"),
        ),
    ),
    required="image",
)
_ONLY_FOR_SIDECARS = forbidden(
    "lifecycle livenessProbe readinessProbe startupProbe",
    "in an init container without restartPolicy: Always",
)


def _check_restart_policy(container: Map) -> Iterator[Problem]:
    if "restartPolicy" in container:
        yield bad_value(
            "can be set only in an init container", "restartPolicy", help="set it on the pod instead"
        )


CONTAINER = all_of(_CONTAINER, before(34, _check_restart_policy))
INIT_CONTAINER = fields(
    _CONTAINER,
    lambda container: () if container.get("restartPolicy") == "Always" else _ONLY_FOR_SIDECARS(container),
    before(34, fields(restartPolicy=among("Always"), not_empty="restartPolicy")),
)
