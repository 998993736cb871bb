"""Say what is wrong with an `apiVersion` and `kind` that the chosen release does not serve, or will drop."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache, lru_cache

from krm.apiserver.kubernetes.releases import RELEASES, builtin_kinds, minor_of, served_apis
from krm.apiserver.problems import DEPRECATED, NOT_SERVED, Problem, unchecked
from krm.apiserver.wording import listed
from krm.base.errors import Severity
from krm.base.suggestion import Suggestion, nearest_in_any_case
from krm.kyaml.nodes import Map

_WORKLOADS = "DaemonSet Deployment ReplicaSet StatefulSet ControllerRevision"
# Removed before the oldest release of which there are schemas: the release, the API, and its kinds.
_LONG_REMOVED = (
    ("1.16", "extensions/v1beta1", "DaemonSet Deployment ReplicaSet NetworkPolicy PodSecurityPolicy"),
    ("1.16", "apps/v1beta1", _WORKLOADS),
    ("1.16", "apps/v1beta2", _WORKLOADS),
    ("1.21", "batch/v2alpha1", "CronJob"),
    ("1.22", "extensions/v1beta1", "Ingress"),
    ("1.22", "networking.k8s.io/v1beta1", "Ingress IngressClass"),
    ("1.22", "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration"),
    ("1.22", "admissionregistration.k8s.io/v1beta1", "ValidatingWebhookConfiguration"),
    ("1.22", "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"),
    ("1.22", "apiregistration.k8s.io/v1beta1", "APIService"),
    ("1.22", "certificates.k8s.io/v1beta1", "CertificateSigningRequest"),
    ("1.22", "coordination.k8s.io/v1beta1", "Lease"),
    ("1.22", "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding"),
    ("1.22", "scheduling.k8s.io/v1beta1", "PriorityClass"),
    ("1.22", "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment"),
    ("1.25", "batch/v1beta1", "CronJob"),
    ("1.25", "discovery.k8s.io/v1beta1", "EndpointSlice"),
    ("1.25", "events.k8s.io/v1beta1", "Event"),
    ("1.25", "autoscaling/v2beta1", "HorizontalPodAutoscaler"),
    ("1.25", "policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy"),
    ("1.25", "node.k8s.io/v1beta1", "RuntimeClass"),
    ("1.26", "autoscaling/v2beta2", "HorizontalPodAutoscaler"),
    ("1.26", "flowcontrol.apiserver.k8s.io/v1beta1", "FlowSchema PriorityLevelConfiguration"),
    ("1.27", "storage.k8s.io/v1beta1", "CSIStorageCapacity"),
    ("1.29", "flowcontrol.apiserver.k8s.io/v1beta2", "FlowSchema PriorityLevelConfiguration"),
)
_REPLACED_BY = {"PodSecurityPolicy": "use Pod Security Admission, through the labels of a Namespace"}
_STAGES = {"alpha": 0, "beta": 1, None: 2}


def problems_of_served_kind(api_version: str, kind: str, release: str) -> list[Problem]:
    """Return the notes and warnings on a built-in kind whose API is deprecated or off by default."""
    name = f"{api_version}/{kind}"
    problems = []
    if deprecation := builtin_kinds(release)[name].deprecation:
        state, _, advice = deprecation.partition("; ")
        help = advice or _advice(kind, release)
        message = f"{api_version} is {state}"
        severity: Severity = "info" if api_version == "v1" else "warning"  # a stable API is never removed
        problems.append(Problem(DEPRECATED, ("apiVersion",), message, help, severity=severity))
    if name not in served_apis(release):
        reason = f"Kubernetes {release} serves {api_version} only where the cluster switches it on"
        problems.append(unchecked(reason, "apiVersion"))
    return problems


@lru_cache(maxsize=1024)
def problem_of_unserved_kind(api_version: str, kind: str, release: str) -> Problem | None:
    """Return why the release refuses a type that it lacks, or None if it may be custom or newer than krm."""
    name = f"{api_version}/{kind}"
    advice = _advice(kind, release)
    if removal := _removal(api_version, kind, release):
        return _not_served(f"{api_version} was removed in Kubernetes {removal}", advice)
    if first := next((each for each in RELEASES if name in builtin_kinds(each)), None):
        return _not_served(f"{api_version} has no {kind} before Kubernetes {first}", advice)
    homes = _api_versions_of(kind, builtin_kinds(release))
    if homes:
        is_wrong = not any(_may_follow(api_version, home) for home in homes) and _is_builtin_group(
            api_version, homes
        )
        return (
            _not_served(f"{api_version} has no {kind} in Kubernetes {release}", advice) if is_wrong else None
        )
    return misspelt_kind(api_version, kind, builtin_kinds(release))


def misspelt_kind(api_version: str, kind: str, known: Iterable[str]) -> Problem | None:
    """Return the problem of a kind that is all but one of the `group/version/Kind` names in `known`."""
    neighbours = [name.rpartition("/")[2] for name in known if name.rpartition("/")[0] == api_version]
    # A longer name, such as ResourceClaimSet beside ResourceClaim, is how new kinds are called.
    meant = nearest_in_any_case(
        kind, (each for each in neighbours if abs(len(each) - len(kind)) <= 1), cutoff=0.8
    )
    if meant is None or meant == kind:
        return None
    return Problem(NOT_SERVED, ("kind",), f"is not one that {api_version} has", Suggestion(kind, meant))


def problem_of_unshipped_api(api_version: str, kind: str, shipped: Mapping[str, Map]) -> Problem | None:
    """Return the problem of a Flux or Argo CD API that has no schema here, or None if it may be newer."""
    group = api_version.rpartition("/")[0]
    homes = _api_versions_of(kind, shipped)
    if not homes:
        return misspelt_kind(api_version, kind, shipped)
    newest = max(homes, key=_maturity)
    project, home_group = shipped[f"{newest}/{kind}"]["project"], newest.rpartition("/")[0]
    if group != home_group:
        is_sibling = any(name.startswith(f"{group}/") for name in shipped)
        is_wrong = "." not in group or is_sibling or _is_misspelt_group(group, [home_group])
        return _not_served(f"{api_version} has no {kind}", f"use {newest}") if is_wrong else None
    if _may_follow(api_version, newest):
        return None
    message = f"{api_version} is not served by {project}"
    if re.search(r"/v[0-9]+(alpha|beta)[0-9]+\Z", api_version):  # an older release may serve it
        return Problem(DEPRECATED, ("apiVersion",), message, f"use {newest}", severity="warning")
    return _not_served(message, f"use {newest}")


def problem_of_custom_version(api_version: str, served: Collection[str]) -> Problem:
    group = api_version.rpartition("/")[0]
    help = f"use {listed(f'{group}/{version}' for version in served)}" if served else ""
    return _not_served(f"{api_version} is not served by the kind's CRD", help)


def _not_served(message: str, help: str) -> Problem:
    return Problem(NOT_SERVED, ("apiVersion",), message, help)


def _removal(api_version: str, kind: str, release: str) -> str:
    for removed_in, api, kinds in _LONG_REMOVED:
        if api == api_version and kind in kinds.split():
            return removed_in
    earlier = [each for each in RELEASES if minor_of(each) < minor_of(release)]
    having = [each for each in earlier if f"{api_version}/{kind}" in builtin_kinds(each)]
    return RELEASES[RELEASES.index(having[-1]) + 1] if having else ""


@cache
def _advice(kind: str, release: str) -> str:
    homes = _api_versions_of(kind, served_apis(release)) or _api_versions_of(kind, builtin_kinds(release))
    homes = [home for home in homes if f"{home}/{kind}" in builtin_kinds(release)]
    return f"use {max(homes, key=_maturity)}" if homes else _REPLACED_BY.get(kind, "")


def _api_versions_of(kind: str, names: Iterable[str]) -> list[str]:
    return [name.removesuffix(f"/{kind}") for name in names if name.endswith(f"/{kind}")]


def _maturity(api_version: str) -> tuple[int, ...]:
    """Return a key that sorts a malformed version first, then `v1alpha1`, `v1beta1`, `v1`, `v2alpha1`."""
    match = re.fullmatch(r"v([0-9]{1,3})(?:(alpha|beta)([0-9]{1,3}))?", api_version.rpartition("/")[2])
    return (int(match[1]), _STAGES[match[2]], int(match[3] or 0)) if match else ()


def _may_follow(api_version: str, home: str) -> bool:
    """Return whether a later Kubernetes could have promoted a kind from `home` to this API."""
    is_same_group = api_version.rpartition("/")[0] == home.rpartition("/")[0]
    later, now = _maturity(api_version), _maturity(home)
    return is_same_group and later > now and (not now or later[0] <= now[0] + 1)


def _is_builtin_group(api_version: str, homes: list[str]) -> bool:
    """Return whether no CRD can own the group: it has no dot, is Kubernetes' own, or is all but a home's."""
    group = api_version.rpartition("/")[0]
    if "." not in group or any(name.startswith(f"{group}/") for name in served_apis()):
        return True
    home_groups = [home.rpartition("/")[0] for home in homes]
    return f"{group}.k8s.io" in home_groups or _is_misspelt_group(group, home_groups)


def _is_misspelt_group(group: str, known: list[str]) -> bool:
    # Kubernetes' own projects try out their kinds under `x-k8s.io`.
    return not group.endswith("x-k8s.io") and nearest_in_any_case(group, known, cutoff=0.9) is not None
