"""Report the objects that two units apply."""

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, Key, Unit, is_cluster_scoped

# With one of these marks, an object is applied only if it is absent, or not as part of the unit.
_YIELDING = {"kustomize.toolkit.fluxcd.io/ssa": ("ifnotpresent", "ignore")}
_HOOKS = ("helm.sh/hook", "argocd.argoproj.io/hook")
# The released code for two units of one kind.
_CODES = {"Kustomization": "flux-owned-twice", "Application": "argocd-object-shared"}
_Identity = tuple[str, str, str, str]


def check_objects(cluster: Cluster, items: ResourceList) -> None:
    first: dict[_Identity, tuple[Unit, Resource]] = {}
    shared: dict[tuple[Unit, Unit], list[Resource]] = {}
    for unit in cluster.units:
        for resource in unit.resources:
            owner, earlier = first.setdefault(identity := _identity(resource), (unit, resource))
            if earlier is resource or not resource.name:
                continue
            if _is_application(resource):
                _report_repeated_name(resource, earlier, items)
            elif _yields(earlier, owner):
                first[identity] = unit, resource
            elif not _yields(resource, unit) and (owner is not unit or not unit.declaration):
                shared.setdefault((owner, unit), []).append(resource)
    for (owner, unit), resources in shared.items():
        _report_shared(owner, unit, resources, items)
    _check_roots(cluster, first, items)


def _identity(resource: Resource) -> _Identity:
    is_global = resource.cluster_scoped or is_cluster_scoped(resource.kind, resource.group)
    return resource.group, resource.kind, "" if is_global else Key.of(resource).namespace, resource.name


def _is_application(resource: Resource) -> bool:
    return resource.group == "argoproj.io" and resource.kind in ("Application", "ApplicationSet")


def _yields(resource: Resource, unit: Unit) -> bool:
    """Return whether the unit leaves the object to another owner."""
    marks = resource.labels | resource.annotations
    if any(marks.get(key, "").lower() in values for key, values in _YIELDING.items()):
        return True
    if unit.kind == "HelmRelease" and resource.kind == "CustomResourceDefinition":
        return "helm.toolkit.fluxcd.io/name" not in marks or "meta.helm.sh/release-name" not in marks
    return any(key in marks for key in _HOOKS) and unit.kind != "Kustomization"


def _report_shared(owner: Unit, unit: Unit, resources: list[Resource], items: ResourceList) -> None:
    code = _CODES.get(unit.kind, "owned-twice") if owner.kind == unit.kind else "owned-twice"
    # The result is about the first object, whose `krm/silence` must not speak for the others.
    resources = [
        each for each in resources if code not in each.annotations.get("krm/silence", "")
    ] or resources
    subject = f"{resources[0]} and {len(resources) - 1} more are" if resources[1:] else f"{resources[0]} is"
    message = (
        f"{subject} owned by both {owner} and {unit}" if owner is not unit else f"{subject} twice in {unit}"
    )
    help = "each overwrites the other's version, and either can delete it; keep it in only one"
    items.warn(code, message, help=help, resource=resources[0])


def _check_roots(
    cluster: Cluster, applied: dict[_Identity, tuple[Unit, Resource]], items: ResourceList
) -> None:
    """Report the Applications that are applied by hand under a name that another has."""
    first: dict[_Identity, Resource] = {}
    for root in cluster.of_kind("Application", "ApplicationSet"):
        if root in cluster.owners or not _is_application(root):
            continue
        unit, managed = applied.get(identity := _identity(root), (None, root))
        # A root that another Application deploys, or that deploys itself, is still one Application.
        if unit and unit.kind == "ApplicationSet":
            _report_repeated_name(managed, root, items)
        elif not unit and (earlier := first.setdefault(identity, root)) is not root:
            _report_repeated_name(root, earlier, items)


def _report_repeated_name(resource: Resource, earlier: Resource, items: ResourceList) -> None:
    here, there = (each.at.child("metadata", "name") for each in (resource, earlier))
    message = f'two {resource.kind}s are named "{resource.name}", so one overwrites the other'
    help = f"only one of them is rendered; the other is at {there.position()}"
    items.warn("argocd-name-repeated", message, at=here, help=help)
