"""Find the Secrets by which Argo CD knows its clusters."""

import os
from collections.abc import Iterable, Sequence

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
from krm.gitops.discovery.manifests import is_exhibit, resources_in, text_in
from krm.model.cluster.keys import Key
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
        found = read_clusters(secrets)
        return found._replace(is_complete=False) if objects and _has_lost_a_secret(repository) else found
    given = repository.shared(_given_secrets, lambda: read_clusters(_given_secrets(repository, path))).known
    servers = {each.server for each in given}
    others = [each for each in read_clusters(secrets).known if each.server not in servers]
    return RegisteredClusters([*given, *others], is_complete=True)


def find_address(address: str, repository: Repository, inputs: set[str]) -> tuple[str, str] | None:
    """Return the name and URL of the cluster that has one of them. `inputs` gains the files that alter it."""
    found, files = _addresses(repository).get(address), _changed_secrets(repository)
    if files and repository.other_side and found != _addresses(repository.other_side[0]).get(address):
        inputs.update(here for _, here in files)  # or both sides of a diff would share the unit
    return found


@once_per_repository
def _addresses(repository: Repository) -> dict[str, tuple[str, str]]:
    """Return the clusters by name and by URL. A Secret that only one side of a diff has counts for both.

    Such a Secret tells which cluster a name means. Its arrival or removal moves no Application.
    """
    known, files = find_clusters("", repository, None).by_address, _changed_secrets(repository)
    absent = {Key.of(each) for there, _ in files for each in resources_in(there)}
    absent -= {Key.of(each) for _, here in files for each in resources_in(here)}
    if absent and repository.other_side:
        secrets = [each for each in _written_secrets(repository.other_side[0]) if Key.of(each) in absent]
        known = read_clusters(secrets).by_address | known
    return {address: (each.name, each.server) for address, each in known.items()}


@once_per_repository
def _changed_secrets(repository: Repository) -> list[Sequence[str]]:
    files = repository.other_side[1] if repository.other_side else ()
    return [paths for paths in files if any(SECRET_TYPE in text_in(each) for each in paths)]


def _has_lost_a_secret(repository: Repository) -> bool:
    """Return whether a change breaks a Secret's file, or removes it while listed. Then nothing prunes it."""
    files = (
        here
        for there, here in _changed_secrets(repository)
        if any(map(is_cluster_secret, resources_in(there))) and not resources_in(here)
    )
    return any(SECRET_TYPE in text_in(each) or each in scan_of(repository).bases for each in files)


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
