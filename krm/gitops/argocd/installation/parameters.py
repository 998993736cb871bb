"""The parameters of Argo CD's controllers: the entries of `argocd-cmd-params-cm`, or flags and variables."""

import re
from collections.abc import Iterator
from typing import Any

from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.core.applier import AppliedCluster
from krm.gitops.core.repository import Repository, once_per_repository
from krm.kyaml.nodes import dig, leaves

POLICY = "applicationsetcontroller.policy"
_OVERRIDE = "applicationsetcontroller.enable.policy.override"
_GLOBBING = "applicationsetcontroller.enable.new.git.file.globbing"
_NAMESPACES = "application.namespaces"
# The releases of the chart argo-cd whose values set the policy "sync".
_OLD_CHART = re.compile(r"[~^v]?(5\.[2-9]\d|[678])\b")


def watched_namespaces(repository: Repository, cluster: AppliedCluster) -> list[str]:
    """Return each pattern that the repository gives anywhere, so that no watched namespace is missed."""
    return _written_namespaces(repository) + cluster.shared(_rendered_namespaces)


def sync_policy(repository: Repository, own: str) -> str:
    """Return the policy for an ApplicationSet whose `applicationsSync` is `own`."""
    policy, may_override = _controller_policy(repository)
    return own if own and may_override else policy or "sync"


def has_new_globbing(repository: Repository) -> bool:
    """Return whether `*` stays within a segment in the `files` of a git generator."""
    return repository.shared(
        _GLOBBING, lambda: "true" in map(str.lower, _written(repository, _GLOBBING, bare="true"))
    )


@once_per_repository
def _controller_policy(repository: Repository) -> tuple[str, bool]:
    policies, overrides = (set(_written(repository, key)) for key in (POLICY, _OVERRIDE))
    if not policies and _has_old_chart(repository):
        policies = {"sync"}
    policy = policies.pop() if len(policies) == 1 else ""
    return policy, "true" in map(str.lower, overrides) or not policy


def _has_old_chart(repository: Repository) -> bool:
    maps = (each.body for each in scan_of(repository).maps_mentioning(": argo-cd"))
    charts = (each for each in maps if "argo-cd" in (each.get("chart"), each.get("name")))
    versions = list(filter(None, (each.get("targetRevision") or each.get("version") for each in charts)))
    return bool(versions) and all(_OLD_CHART.match(str(each)) for each in versions)


def _rendered_namespaces(cluster: AppliedCluster) -> list[str]:
    values = (dig(each.body, "data", _NAMESPACES) for each in cluster.objects.of_kind("ConfigMap"))
    return [pattern for each in values for pattern in _split(each)]


@once_per_repository
def _written_namespaces(repository: Repository) -> list[str]:
    bodies = (each.body for each in scan_of(repository).documents_mentioning("sourceNamespaces"))
    of_operator = (dig(each, "spec", "sourceNamespaces") for each in bodies if each.get("kind") == "ArgoCD")
    return [*_written(repository, _NAMESPACES), *(one for each in of_operator for one in _split(each))]


def _written(repository: Repository, key: str, bare: str = "*") -> Iterator[str]:
    """Yield the values that ConfigMaps, patches, literals, a chart's values and containers give a key.

    `bare` stands for a flag without a value, which is a switch or has its value in the next argument.
    """
    flag = key.removeprefix("applicationsetcontroller." if bare == "true" else "").replace(".", "-")
    variable = key.replace("setc", "set.c").replace(".", "_").upper()
    for _, body, _ in scan_of(repository).maps_mentioning(key, flag, variable):
        if key in body:
            yield from _split(body[key])
        if "value" in body and (
            body.get("name") == f"ARGOCD_{variable}" or str(body.get("path")).endswith(key)
        ):
            yield from _split(body["value"])
        for field in ("literals", "args", "extraArgs", "extraCommandArgs", "command"):
            for _, text in leaves(body.get(field)):
                if found := re.search(f"(?:{key}|{flag})(?:[= ]+(.*))?", str(text)):
                    yield from _split(bare if found[1] is None else found[1])


def _split(value: Any) -> list[str]:
    texts = value if type(value) is list else str(value or "").split(",")
    return [str(each or "").strip("\"' \n") for each in texts]
