"""The Pod Security Standards, as the server's admission plugin holds a pod against them."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.kyaml.scalars import value_of
from krm.model.cluster.pods import PodTemplate
from krm.model.resources.resource import string_map

_CAPABILITIES = """AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID
    SETPCAP SETUID SYS_CHROOT"""
# The allowed values, by the minor version that added them.
_SYSCTLS = {
    0: """kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies
        net.ipv4.ping_group_range net.ipv4.ip_unprivileged_port_start""",
    27: "net.ipv4.ip_local_reserved_ports",
    29: """net.ipv4.tcp_keepalive_time net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl
        net.ipv4.tcp_keepalive_probes""",
    32: "net.ipv4.tcp_rmem net.ipv4.tcp_wmem",
    37: "net.ipv4.tcp_slow_start_after_idle net.ipv4.tcp_notsent_lowat",
}
_SELINUX_TYPES = {0: "container_t container_init_t container_kvm_t", 31: "container_engine_t"}
_VOLUMES = "name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret"
_PROFILES = ("RuntimeDefault", "Localhost")
_APPARMOR = "container.apparmor.security.beta.kubernetes.io/"
_SECCOMP = ("seccomp.security.alpha.kubernetes.io/pod", "container.seccomp.security.alpha.kubernetes.io/")
_HANDLERS = ("livenessProbe", "readinessProbe", "startupProbe", "lifecycle.postStart", "lifecycle.preStop")


class Violation(NamedTuple):
    field: Path
    """From the pod, or from its template."""
    rule: str


class _Rule(NamedTuple):
    scope: str
    """Where `path` starts: in the "pod" spec, in each "container", or in "both"."""
    path: str
    is_allowed: Callable[[Any], bool]
    """Asked of each value that is set, and of each element of a list."""
    demand: str


def violations(pod: PodTemplate, level: str, minor: int) -> list[Violation]:
    """Return how a pod falls short of "baseline" or "restricted", as Kubernetes 1.`minor` defines them."""
    spec, is_restricted = pod.spec, level == "restricted"
    containers = [
        (("spec", field, index), container)
        for field in ("initContainers", "containers", "ephemeralContainers")
        for index, container in enumerate(maps_at(spec, field))
    ]
    scopes: dict[str, list[tuple[Path, Map]]] = {"pod": [(("spec",), spec)], "container": list(containers)}
    scopes["both"] = scopes["pod"] + scopes["container"]
    maps_users = minor >= 35 and value_of(spec.get("hostUsers")) is False
    is_linux = minor < 25 or text_at(spec, "os", "name") != "windows"
    rules = [*_baseline(minor, checks_proc=is_restricted or not maps_users)]
    if is_restricted:
        rules += _restricted(minor, is_linux, maps_users)
    found = {
        field: Violation(field, f"{rule.path.removeprefix('securityContext.')} {rule.demand}")
        for rule in rules
        for start, node in scopes[rule.scope]
        for field, value in _values(node, rule.path.split("."), start)
        if not rule.is_allowed(value) and "${" not in str(value)
    }
    more = [*_annotations(pod, minor)]
    if is_restricted:
        more += _volumes(spec)
        more += (
            each
            for start, one in containers
            for each in _required(spec, one, start, minor, is_linux, maps_users)
        )
    return list((found | {each.field: each for each in more}).values())


def _baseline(minor: int, checks_proc: bool) -> Iterator[_Rule]:
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        yield _unset("pod", field)
    yield _Rule("pod", "volumes.hostPath", lambda value: False, "must not be set")
    yield _unset("container", "ports.hostPort")
    yield _unset("container", "securityContext.privileged")
    yield _unset("both", "securityContext.windowsOptions.hostProcess")
    yield _unset("both", "securityContext.seLinuxOptions.user")
    yield _unset("both", "securityContext.seLinuxOptions.role")
    yield _among(
        "both", "securityContext.seLinuxOptions.type", ["", *_since(_SELINUX_TYPES, minor)], "a container's"
    )
    yield _among("both", "securityContext.appArmorProfile.type", _PROFILES, "RuntimeDefault or Localhost")
    yield _among("container", "securityContext.capabilities.add", _CAPABILITIES.split(), "of the default set")
    yield _among("pod", "securityContext.sysctls.name", _since(_SYSCTLS, minor), "of the safe set")
    if checks_proc:
        yield _among("container", "securityContext.procMount", ["Default"], "Default")
    if minor >= 19:
        yield _among("both", "securityContext.seccompProfile.type", _PROFILES, "RuntimeDefault or Localhost")
    for handler in _HANDLERS if minor >= 34 else ():
        yield from (_unset("container", f"{handler}.{action}.host") for action in ("httpGet", "tcpSocket"))


def _restricted(minor: int, is_linux: bool, maps_users: bool) -> Iterator[_Rule]:
    if not maps_users:
        yield _Rule("both", "securityContext.runAsNonRoot", bool, "must be true")
    if minor >= 23 and not maps_users:
        yield _Rule("both", "securityContext.runAsUser", bool, "must not be 0")
    if minor >= 22 and is_linux:
        yield _among(
            "container", "securityContext.capabilities.add", ["NET_BIND_SERVICE"], "NET_BIND_SERVICE"
        )


def _required(
    spec: Map, container: Map, start: Path, minor: int, is_linux: bool, maps_users: bool
) -> Iterator[Violation]:
    """Yield what "restricted" wants set, and a container leaves out."""
    own, shared, field = (
        container.get("securityContext"),
        spec.get("securityContext"),
        (*start, "securityContext"),
    )
    if not maps_users and not (text_at(own, "runAsNonRoot") or dig(shared, "runAsNonRoot")):
        yield Violation((*field, "runAsNonRoot"), "runAsNonRoot must be true")
    if not is_linux:
        return
    if minor >= 8 and value_of(dig(own, "allowPrivilegeEscalation")) is not False:
        yield Violation((*field, "allowPrivilegeEscalation"), "allowPrivilegeEscalation must be false")
    if minor >= 19 and not any(dig(each, "seccompProfile", "type") for each in (own, shared)):
        yield Violation((*field, "seccompProfile"), "seccompProfile.type must be RuntimeDefault or Localhost")
    dropped = dig(own, "capabilities", "drop")
    if minor >= 22 and not (type(dropped) is list and "ALL" in dropped):
        yield Violation((*field, "capabilities", "drop"), "capabilities.drop must have ALL")


def _volumes(spec: Map) -> Iterator[Violation]:
    for index, volume in enumerate(maps_at(spec, "volumes")):
        for source in (
            key for key in volume if key not in _VOLUMES.split() and value_of(volume[key]) is not None
        ):
            yield Violation(("spec", "volumes", index, source), f"volumes.{source} must not be set")


def _annotations(pod: PodTemplate, minor: int) -> Iterator[Violation]:
    for key, profile in string_map(dig(pod.owner.body, *pod.path, "metadata", "annotations")).items():
        is_profile = key.startswith(_APPARMOR) or (minor < 19 and key.startswith(_SECCOMP))
        allowed = (
            ("", "runtime/default") if key.startswith(_APPARMOR) else ("runtime/default", "docker/default")
        )
        if is_profile and profile not in allowed and not profile.startswith("localhost/"):
            yield Violation(("metadata", "annotations", key), f"{key} must be runtime/default or localhost/*")


def _unset(scope: str, path: str) -> _Rule:
    return _Rule(scope, path, lambda value: not value, "must not be set")


def _among(scope: str, path: str, allowed: Any, description: str) -> _Rule:
    return _Rule(scope, path, lambda value: value in allowed, f"must be {description}")


def _since(table: dict[int, str], minor: int) -> list[str]:
    return [word for first, words in table.items() if minor >= first for word in words.split()]


def _values(node: Any, keys: list[str], path: Path) -> Iterator[tuple[Path, Any]]:
    if type(node) is list:
        for index, element in enumerate(node):
            yield from _values(element, keys, (*path, index))
    elif not keys:
        yield path, value_of(node)
    elif type(node) is dict and value_of(inner := node.get(keys[0])) is not None:
        yield from _values(inner, keys[1:], (*path, keys[0]))
