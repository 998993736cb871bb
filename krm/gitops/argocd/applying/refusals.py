"""What a project refuses: first in the Application itself, and then among the objects of its sync."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krm.base.credentials import without_credentials
from krm.base.source import Path
from krm.gitops.argocd.applying.permissions import Permissions
from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.argocd.spec import ApplicationSpec
from krm.model.resources.resource import Resource


class Refusal(NamedTuple):
    what: str
    resource: Resource
    field: Path
    rule: str
    """The project's field that refuses it."""
    is_certain: bool = True


def in_declaration(
    permissions: Permissions, unit: ApplicationUnit, spec: ApplicationSpec
) -> Iterator[Refusal]:
    application, home, namespace = unit.declaration, unit.declaration.namespace, spec.destination.namespace
    if home not in ("", unit.settings.namespace) and not permissions.permits_application_in(home):
        what = f'an Application in the namespace "{home}"'
        yield Refusal(what, application, ("metadata", "namespace"), "sourceNamespaces")
    for index, source in enumerate(spec.all_sources):
        if (
            source.repo_url
            and "${" not in source.repo_url
            and not permissions.permits_source(source.repo_url)
        ):
            what = f"the repository {without_credentials(source.repo_url)}"
            holder: Path = ("sources", index) if spec.sources else ("source",)
            yield Refusal(what, application, ("spec", *holder, "repoURL"), "sourceRepos")
    is_placeholder = namespace != namespace.lower()  # no namespace has capitals
    if (
        any(unit.cluster)
        and not is_placeholder
        and not permissions.permits_destination(*unit.cluster, namespace)
    ):
        cluster = without_credentials(spec.destination.name or spec.destination.server)
        yield Refusal(
            f'the namespace "{namespace}" on {cluster}', application, ("spec", "destination"), "destinations"
        )


def in_sync(
    permissions: Permissions,
    unit: ApplicationUnit,
    applied: Sequence[Resource],
    new_namespaces: Sequence[str],
) -> list[Refusal]:
    """Return one refusal for each kind and each namespace. The sync creates `new_namespaces`."""
    refusals: dict[str, Refusal] = {}
    if not all(permissions.permits_kind("", "Namespace", each, True) for each in new_namespaces):
        what = "CreateNamespace=true, on a cluster without the namespace"
        field = ("spec", "syncPolicy", "syncOptions")
        refusals[what] = Refusal(what, unit.declaration, field, "clusterResourceWhitelist", is_certain=False)
    for each in applied:
        scope = unit.scopes.known_scope(each.group, each.version, each.kind) if unit.scopes else None
        scopes = (True, False) if scope is None else (scope,)
        if not any(permissions.permits_kind(each.group, each.kind, each.name, one) for one in scopes):
            what = f"the kind {each.kind}"
            rule = f"{'cluster' if scope else 'namespace'}ResourceWhitelist and its blacklist"
            refusals.setdefault(what, Refusal(what, each, ("kind",), rule))
        elif (
            scope is False
            and each.namespace
            and not permissions.permits_destination(*unit.cluster, each.namespace)
        ):
            what = f'objects in the namespace "{each.namespace}"'
            refusals.setdefault(what, Refusal(what, each, ("metadata", "namespace"), "destinations"))
    return list(refusals.values())
