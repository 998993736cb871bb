"""Find the namespaces that objects are put into and that nothing creates."""

from collections.abc import Iterator, Sequence

from krm.base.source import Path, Place
from krm.base.suggestion import typo_of
from krm.gitops.core.references.keys import FLUX_SYSTEM, Key
from krm.gitops.core.units import Context, Unit
from krm.gitops.flux.checks.evidence import has_failure, is_exception
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList
from krm.model.resources.resource import Resource

_ALWAYS_THERE = {"default", "kube-system", "kube-public", "kube-node-lease", FLUX_SYSTEM}
# What is put into another's namespace is a setting or a rule. An application has a namespace of its own.
_APPLICATIONS = ("HelmRelease", "Deployment", "StatefulSet")


def report_missing_namespaces(context: Context, units: Sequence[Unit], report: ResourceList) -> None:
    local = [unit for unit in units if not unit.destination]
    resources = [resource for unit in local for resource in unit.resources or ()]
    created = {name for resource in resources for name in _namespaces_made_by(resource)}
    present = created | _ALWAYS_THERE | {unit.key.namespace for unit in units if not unit.parent}
    users: dict[str, list[tuple[Unit, Resource, Path]]] = {}
    for unit in local:
        for resource in unit.resources or ():
            for namespace, field in _namespaces_used_by(resource):
                if namespace not in present and "${" not in namespace:
                    users.setdefault(namespace, []).append((unit, resource, field))
    users = {
        name: each for name, each in users.items() if not context.settings.exists(Key("Namespace", "", name))
    }
    for namespace, found in users.items():
        meant = typo_of(namespace, sorted(present))
        is_odd = (
            is_exception(len(created), len(users))
            and any(resource.kind in _APPLICATIONS for _, resource, _ in found)
            and not namespace.startswith(("kube-", "openshift", "cattle-", "gke-"))
        )
        _, resource, field = found[0]
        others = f" and {len(found) - 1} more" if len(found) > 1 else ""
        otherwise = f"add a Namespace, or list Namespace/{namespace} under `existing:` in .krm.yaml"
        report.warn(
            "namespace-missing",
            f'nothing creates the namespace "{namespace}" of {resource.kind} {resource.name}{others}',
            at=_place_of(namespace, *found[0]),
            field=field,
            help=f'did you mean "{meant}"?' if meant else otherwise,
            resource=resource,
            severity="warning" if (meant or is_odd) and not has_failure(units) else "info",
        )


def _namespaces_made_by(resource: Resource) -> Iterator[str]:
    if (resource.group, resource.kind) == ("", "Namespace"):
        yield resource.name
    elif resource.kind == "HelmRelease" and dig(resource.body, "spec", "install", "createNamespace") is True:
        yield text_of(dig(resource.body, "spec", "targetNamespace") or "")


def _namespaces_used_by(resource: Resource) -> Iterator[tuple[str, Path]]:
    if resource.namespace and not resource.cluster_scoped:
        yield resource.namespace, ("metadata", "namespace")
    is_local_release = resource.kind == "HelmRelease" and not dig(resource.body, "spec", "kubeConfig")
    if is_local_release and (target := dig(resource.body, "spec", "targetNamespace")):
        yield text_of(target), ("spec", "targetNamespace")


def _place_of(namespace: str, unit: Unit, resource: Resource, field: Path) -> Place:
    if field[0] == "metadata" and dig(unit.declaration.body, "spec", "targetNamespace") == namespace:
        return unit.declaration.at.child("spec", "targetNamespace")
    return resource.place_of(field)
