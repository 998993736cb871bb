"""The rules for what a pod's operating system allows, and for Windows' host processes."""

from collections.abc import Iterator

from krm.apiserver.problems import Problem, conflict, under
from krm.apiserver.rules.pod.containers import all_containers
from krm.apiserver.rules.tables import all_of, fields, forbidden, since
from krm.kyaml.nodes import Map, dig

_ON_WINDOWS = "in a Windows pod"
_FORBIDDEN_IN_CONTEXTS = {
    "windows": forbidden(
        "appArmorProfile seLinuxOptions seccompProfile fsGroup fsGroupChangePolicy "
        "sysctls runAsUser runAsGroup supplementalGroups supplementalGroupsPolicy capabilities "
        "readOnlyRootFilesystem privileged allowPrivilegeEscalation procMount",
        _ON_WINDOWS,
    ),
    "linux": forbidden("windowsOptions", "in a Linux pod"),
}
_WINDOWS_SPEC = fields(
    forbidden("shareProcessNamespace", _ON_WINDOWS),
    since(33, forbidden("hostUsers", _ON_WINDOWS)),
    since(33, fields(securityContext=forbidden("seLinuxChangePolicy", _ON_WINDOWS))),
    since(34, forbidden("resources", _ON_WINDOWS)),
    dict.fromkeys(
        ("hostPID", "hostIPC"), lambda is_on: [conflict(f"must not be true {_ON_WINDOWS}")] if is_on else ()
    ),
)
_HOST_PROCESS = ("securityContext", "windowsOptions", "hostProcess")


def _check_operating_system(spec: Map) -> Iterator[Problem]:
    system = dig(spec, "os", "name")
    if system == "windows":
        yield from _WINDOWS_SPEC(spec)
    if check := _FORBIDDEN_IN_CONTEXTS.get(system):
        for path, holder in (((), spec), *all_containers(spec)):
            yield from under(check(holder.get("securityContext", {})), *path, "securityContext")


def _check_host_processes(spec: Map) -> Iterator[Problem]:
    of_pod = dig(spec, *_HOST_PROCESS)
    own = {path: dig(container, *_HOST_PROCESS) for path, container in all_containers(spec)}
    if not (of_pod or any(own.values())):
        return
    first = _HOST_PROCESS if of_pod else (*next(path for path in own if own[path]), *_HOST_PROCESS)
    if of_pod is False or any(each is False or not (each or of_pod) for each in own.values()):
        yield conflict("must be the same for the pod and all its containers", *first)
    elif not spec.get("hostNetwork"):
        yield conflict("needs hostNetwork: true", *first, related=[("hostNetwork",)])


SYSTEM = all_of(_check_operating_system, _check_host_processes)
