"""Find the Secrets by which Argo CD knows its clusters."""

import os
from collections.abc import Iterable

from krm.base.errors import InputError
from krm.gitops.argocd.generators.clusters import (
    SECRET_TYPE,
    RegisteredClusters,
    is_cluster_secret,
    read_clusters,
)
from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.repository import Repository, once_per_repository
from krm.gitops.discovery.manifests import is_exhibit
from krm.model.resources.resource import Resource


def find_clusters(
    namespace: str, repository: Repository, objects: ClusterObjects | None
) -> RegisteredClusters:
    """Return the clusters of `--clusters` and of the rendered Secrets, or else of the repository's files."""

    def own(objects: Iterable[Resource]) -> list[Resource]:
        secrets = filter(is_cluster_secret, objects)
        return [each for each in secrets if not namespace or each.namespace in ("", namespace)]

    kinds = ("ExternalSecret", "SealedSecret", "Secret")
    rendered = [each for kind in kinds for each in objects.of_kind(kind)] if objects else []
    secrets = own(rendered) or own(_written_secrets(repository))
    if not (path := repository.options.argocd_clusters):
        return read_clusters(secrets)
    given = repository.shared(_given_secrets, lambda: read_clusters(_given_secrets(repository, path))).known
    servers = {each.server for each in given}
    others = [each for each in read_clusters(secrets).known if each.server not in servers]
    return RegisteredClusters([*given, *others], is_complete=True)


@once_per_repository
def _written_secrets(repository: Repository) -> list[Resource]:
    """Return the cluster Secrets, less examples and those of a base, whose overlays say what they become."""
    scan = scan_of(repository)
    found = [each for each in scan.documents_mentioning(SECRET_TYPE) if is_cluster_secret(each.resource)]
    real = (each for each in found if not is_exhibit(repository.relative(each.file)))
    return [each.resource for each in real if os.path.dirname(each.file) not in scan.bases]


def _given_secrets(repository: Repository, path: str) -> list[Resource]:
    objects = repository.objects_in(path)
    for each in objects:
        if each.kind == "Secret" and not is_cluster_secret(each):
            help = f'give it the label "{SECRET_TYPE}: cluster"'
            raise InputError("resource-invalid", f"{each} is not the Secret of a cluster", each.at, help)
    return list(filter(is_cluster_secret, objects))
