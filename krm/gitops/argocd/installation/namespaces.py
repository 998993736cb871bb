"""The further namespaces in which Argo CD looks for Applications."""

import re
from collections.abc import Iterator
from typing import Any

from krm.gitops.argocd.installation.scan import RepositoryScan
from krm.gitops.core.applier import AppliedCluster
from krm.gitops.core.repository import Repository
from krm.kyaml.nodes import dig, leaves

_KEY = "application.namespaces"
_ASSIGNED = re.compile(r"application[.-]namespaces[= ]+(.+)")


def watched_namespaces(repository: Repository, cluster: AppliedCluster) -> list[str]:
    """Return each pattern that the repository gives anywhere, so that no watched namespace is missed."""
    written = repository.shared(_written_patterns, lambda: list(_written_patterns(repository)))
    return written + cluster.shared(_rendered_patterns)


def _rendered_patterns(cluster: AppliedCluster) -> list[str]:
    values = (dig(each.body, "data", _KEY) for each in cluster.objects.of_kind("ConfigMap"))
    return [pattern for each in values for pattern in _split(each)]


def _written_patterns(repository: Repository) -> Iterator[str]:
    words = _KEY, "application-namespaces", "APPLICATION_NAMESPACES", "sourceNamespaces"
    for _, body, _ in RepositoryScan.of(repository).maps_mentioning(*words):
        yield from _split(body.get(_KEY))
        if body.get("name") == "ARGOCD_APPLICATION_NAMESPACES" or str(body.get("path")).endswith(_KEY):
            yield from _split(body.get("value"))
        if body.get("kind") == "ArgoCD":
            yield from _split(dig(body, "spec", "sourceNamespaces"))
        for field in ("literals", "args", "extraArgs", "command"):
            for _, text in leaves(body.get(field)):
                if "application-namespaces" in str(text) or _KEY in str(text):
                    found = _ASSIGNED.search(text)
                    yield from _split(found[1]) if found else "*"  # its value is the next argument


def _split(value: Any) -> list[str]:
    texts = value if type(value) is list else str(value or "").split(",")
    return [str(each).strip("\"' \n") for each in texts if each]
