"""The rules for the annotations of a pod that the server reads."""

from collections.abc import Iterator

from krm.apiserver.problems import Problem, conflict, under
from krm.apiserver.rules.pod.containers import all_containers
from krm.apiserver.rules.texts import text
from krm.base.source import Path
from krm.kyaml.nodes import Map, dig

_APPARMOR = "container.apparmor.security.beta.kubernetes.io/"
_POD_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod"
_SECCOMP = "container.seccomp.security.alpha.kubernetes.io/"
_APPARMOR_NAME = text(
    "(?s)|runtime/default|unconfined|localhost/.*", "runtime/default, unconfined or localhost/NAME"
)
_SECCOMP_NAME = text(
    "(?s)(runtime|docker)/default|unconfined|localhost/.*", "runtime/default, unconfined or localhost/PATH"
)
_DELETION_COST = text("0|-[0-9]{1,10}|[1-9][0-9]{0,9}", "a whole number")


def check_annotations(pod: Map) -> Iterator[Problem]:
    for key, value in (dig(pod, "metadata", "annotations") or {}).items():
        at = "metadata", "annotations", key
        if key.startswith(_APPARMOR):
            yield from under(_APPARMOR_NAME(value), *at)
            if container := _container_named(pod, key.removeprefix(_APPARMOR)):
                has_own = dig(pod, *container, "securityContext", "appArmorProfile")
                yield from _check_agreement(pod, at, container if has_own else ("spec",), "appArmorProfile")
            else:
                related = [("spec", "containers"), ("spec", "initContainers")]
                yield conflict("names no container of the pod", *at, related=related)
        elif key == _POD_SECCOMP or key.startswith(_SECCOMP):
            yield from under(_SECCOMP_NAME(value), *at)
            holder = ("spec",) if key == _POD_SECCOMP else _container_named(pod, key.removeprefix(_SECCOMP))
            if holder and value != "docker/default":
                yield from _check_agreement(pod, at, holder, "seccompProfile")
        elif key == "controller.kubernetes.io/pod-deletion-cost":
            yield from under(_DELETION_COST(value), *at)
        elif key == "kubernetes.io/config.mirror" and not dig(pod, "spec", "nodeName"):
            yield conflict("needs a nodeName", *at, related=[("spec", "nodeName")], help="remove it")


def _container_named(pod: Map, name: str) -> Path:
    containers = all_containers(pod.get("spec", {}))
    return next((("spec", *path) for path, each in containers if each.get("name") == name), ())


def _check_agreement(pod: Map, annotation: Path, holder: Path, field: str) -> Iterator[Problem]:
    path = (*holder, "securityContext", field)
    profile = dig(pod, *path) or {}
    spelling = {
        "Unconfined": "unconfined",
        "RuntimeDefault": "runtime/default",
        "Localhost": f"localhost/{profile.get('localhostProfile')}",
    }.get(profile.get("type", ""))
    if spelling not in (None, dig(pod, *annotation)):
        yield conflict(f"must agree with {field}", *annotation, related=[path], help="remove it")
