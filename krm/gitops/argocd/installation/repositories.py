"""The repositories that Argo CD has been told of, by Secrets or by the values of its chart."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.argocd.generators.clusters import SECRET_TYPE, secret_entry
from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.repository import Repository, once_per_repository
from krm.kyaml.nodes import dig, leaves
from krm.model.resources.resource import Resource

_KEYS = ("name", "url", "project")


class RegisteredRepository(NamedTuple):
    name: str
    url: str
    """Empty if it is encrypted, or comes from a secret store."""
    project: str
    """The project that may use it whatever its `sourceRepos`. "*" if that cannot be read."""


def find_repositories(repository: Repository, objects: ClusterObjects) -> list[RegisteredRepository]:
    rendered = [each for secret in objects.of_kind("Secret") for each in _in_secret(secret)]
    return rendered + _written(repository)


@once_per_repository
def _written(repository: Repository) -> list[RegisteredRepository]:
    scan = scan_of(repository)
    found = [each for one in scan.documents_mentioning(SECRET_TYPE) for each in _in_secret(one.resource)]
    for written in scan.maps_mentioning("repositories:"):
        entries = dig(written.body, "configs", "repositories")
        for each in entries.values() if type(entries) is dict else ():
            found.append(RegisteredRepository(*(str(dig(each, key) or "") for key in _KEYS)))
    return found


def _in_secret(secret: Resource) -> Iterator[RegisteredRepository]:
    """Yield the repository of a Secret, or of an object that becomes one."""
    if secret.kind == "Secret" and "sops" not in secret.body:
        if secret.labels.get(SECRET_TYPE) == "repository":
            with suppress(InputError):  # validation reports the Secret
                yield RegisteredRepository(*(secret_entry(secret, key) for key in _KEYS))
        return
    fields = {(path[-1], value) for path, value in leaves(secret.body) if path and isinstance(value, str)}
    if (SECRET_TYPE, "repository") in fields and any("project" in each for each in fields):
        yield RegisteredRepository("", "", "*")
