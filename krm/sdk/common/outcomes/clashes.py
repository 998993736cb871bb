"""Settings that cannot stand together, beyond the one-of groups of Kubernetes' own types."""

from itertools import combinations
from typing import NamedTuple

from krm.model.resources.named_paths import NamedPath
from krm.model.schema.one_of_groups import OneOfGroup

REFUSED = "which the API server refuses"


class Setting(NamedTuple):
    path: NamedPath
    texts: tuple[str, ...] = ()  # the values that count, where "" is unset; by default any that is set


class Clash(NamedTuple):
    places: tuple[str, ...]  # as in a OneOfGroup; "" is the top of the object
    kinds: tuple[str, ...]
    one: Setting
    other: Setting
    outcome: str = REFUSED  # "" if `other` merely wins, which is a fault only when `one` was written
    unless: str = ""  # a field that makes it right


def _is(field: str, *texts: str) -> Setting:
    return Setting((field,), texts)


def _in_service(one: Setting, other: Setting, unless: str = "") -> Clash:
    return Clash(("spec",), ("Service",), one, other, unless=unless)


def _by_rank(place: str, kind: str, *fields: str) -> list[Clash]:
    """Return the clashes of fields of which only the last one that is set counts."""
    return [Clash((place,), (kind,), _is(one), _is(other), "") for one, other in combinations(fields, 2)]


def for_key(kind: str, key: str) -> list[Clash]:
    """Return the clashes of one key of a ConfigMap's or a Secret's data."""
    data = Setting(("data", key))
    if kind == "Secret":
        return [Clash(("",), (kind,), data, Setting(("stringData", key)), "")]
    return [Clash(("",), (kind,), data, Setting(("binaryData", key)))]


_POD = ("template.spec",)
CLASHES = (
    _in_service(Setting(("ports", (), "nodePort")), _is("type", "", "ClusterIP")),
    _in_service(_is("externalTrafficPolicy"), _is("type", "", "ClusterIP"), unless="externalIPs"),
    _in_service(_is("externalTrafficPolicy"), _is("type", "ExternalName")),
    _in_service(_is("healthCheckNodePort"), _is("type", "", "ClusterIP", "ExternalName", "NodePort")),
    _in_service(_is("healthCheckNodePort"), _is("externalTrafficPolicy", "Cluster")),
    _in_service(_is("clusterIP", "None"), _is("type", "LoadBalancer", "NodePort")),
    _in_service(_is("clusterIP"), _is("type", "ExternalName")),
    Clash(("spec.tolerations",), (), _is("value"), _is("operator", "Exists")),
    Clash(("securityContext",), (), _is("allowPrivilegeEscalation", "false"), _is("privileged", "true")),
    Clash(
        ("securityContext",), (), _is("runAsNonRoot", "true"), _is("runAsUser", "0"), "so no pod can start"
    ),
    Clash(_POD, (), _is("shareProcessNamespace", "true"), _is("hostPID", "true")),
    *(Clash(_POD, (), _is("hostUsers", "false"), _is(each, "true")) for each in ("hostIPC", "hostPID")),
    Clash(("spec",), ("Job",), _is("backoffLimitPerIndex"), _is("completionMode", "", "NonIndexed")),
    *_by_rank("spec.ref", "GitRepository", "branch", "tag", "semver", "name"),
    *(each for field in ("tag", "semver") for each in _by_rank("spec.ref", "GitRepository", field, "commit")),
    *_by_rank("spec.ref", "OCIRepository", "tag", "semver", "digest"),
    *_by_rank("spec", "Application", "source", "sources"),
)

MORE_GROUPS = (
    OneOfGroup(
        "autoscaling.v2.MetricSpec",
        ("spec.metrics",),
        ("containerResource", "external", "object", "pods", "resource"),
        ("HorizontalPodAutoscaler",),
    ),
    OneOfGroup("flux.HelmReleaseSpec", ("spec",), ("chart", "chartRef"), ("HelmRelease",)),
    OneOfGroup(
        "cert-manager.IssuerConfig",
        ("spec",),
        ("acme", "ca", "selfSigned", "vault", "venafi"),
        ("Issuer", "ClusterIssuer"),
    ),
    OneOfGroup("argo.ApplicationDestination", ("spec.destination",), ("name", "server"), ("Application",)),
    OneOfGroup("argo.RolloutStrategy", ("spec.strategy",), ("blueGreen", "canary"), ("Rollout",)),
)
