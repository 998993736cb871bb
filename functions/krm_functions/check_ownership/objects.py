"""Report the objects that two units apply."""

import re
from collections import Counter
from operator import eq

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, Key, Unit, dig, is_cluster_scoped, once_if_frozen

# With one of these marks, an object is applied only if it is absent, or not as part of the unit.
_YIELDING = {"kustomize.toolkit.fluxcd.io/ssa": ("ifnotpresent", "ignore")}
_HOOKS = ("helm.sh/hook", "argocd.argoproj.io/hook")
# The released code for two units of one kind.
_CODES = {"Kustomization": "flux-owned-twice", "Application": "argocd-object-shared"}
# People put an equal copy of these beside each user. One that is pruned comes back, and has lost nothing.
_KEPT_BESIDE_EACH_USER = ("source.toolkit.fluxcd.io", "external-secrets.io")
_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet")
# Equal copies of other kinds work until one is pruned.
_APPLICATIONS = (*_WORKLOADS, "HelmRelease", "Kustomization", "PersistentVolumeClaim")
_CIPHERTEXT = re.compile(r"ENC\[\w+,data:([^,]*),[^\]]*\]")
_Identity = tuple[str, str, str, str]


def check_objects(cluster: Cluster, items: ResourceList) -> None:
    first: dict[_Identity, tuple[Unit, Resource]] = {}
    shared: list[tuple[Unit, Unit, Resource]] = []
    for unit in cluster.units:
        for resource in unit.resources:
            owner, earlier = first.setdefault(identity := _identity(resource), (unit, resource))
            if earlier is resource or not resource.name:
                continue
            if unit.kind in _CODES and not owner.kind:  # applied by hand, and then taken over
                first[identity] = unit, resource
            elif _is_application(resource) and (
                unit.kind != "Application" or not _has_same_text(resource, earlier)
            ):
                _report_repeated_name(resource, earlier, items)
            elif _yields(earlier, owner):
                first[identity] = unit, resource
            elif not _yields(resource, unit) and (owner is not unit or not unit.kind):
                shared.append((owner, unit, resource))
    parents = {resource: unit for unit, resource in first.values()} if shared else {}
    copies = Counter((resource.kind, resource.name) for _, _, resource in shared)
    pairs = Counter((owner, unit) for owner, unit, _ in shared)
    for owner, unit, resource in shared:
        # One decision mends all the copies of an object, or else all that two units share.
        is_overlap = pairs[owner, unit] > 1 and copies[resource.kind, resource.name] == 1
        cause = f"{owner} and {unit}" if is_overlap else f"{resource.kind} {resource.name}"
        is_common, earlier = copies[resource.kind, resource.name] > 1, first[_identity(resource)][1]
        if (
            unit.declaration
            and parents.get(unit.declaration) is owner
            and _is_one_manifest(resource, earlier)
        ):
            cause = str(owner)  # a parent that reads its children's folders
        _report_shared(owner, earlier, unit, resource, cause, is_common, items)
    _check_roots(cluster, first, items)


@once_if_frozen
def _identity(resource: Resource) -> _Identity:
    is_global = resource.cluster_scoped or is_cluster_scoped(resource.kind, resource.group)
    return resource.group, resource.kind, "" if is_global else Key.of(resource).namespace, resource.name


def _is_application(resource: Resource) -> bool:
    return resource.group == "argoproj.io" and resource.kind in ("Application", "ApplicationSet")


def _has_same_text(one: Resource, other: Resource) -> bool:
    here, there = (
        each.at.source and (each.at.source.data, each.at.document, each.at.path) for each in (one, other)
    )
    return here == there is not None


def _is_one_manifest(one: Resource, other: Resource) -> bool:
    """A review may read a file from either side's copy of the repository, so only its path's end counts."""
    if not (one.at.source and other.at.source and _has_same_text(one, other)):
        return False
    paths = (
        re.split("[/:]", each.name.replace("../", ""))[::-1] for each in (one.at.source, other.at.source)
    )
    return all(map(eq, *paths))


def _yields(resource: Resource, unit: Unit) -> bool:
    """Return whether the unit leaves the object to another owner."""
    marks = resource.labels | resource.annotations
    if any(marks.get(key, "").lower() in values for key, values in _YIELDING.items()):
        return True
    if unit.kind == "HelmRelease" and resource.kind == "CustomResourceDefinition":
        return "helm.toolkit.fluxcd.io/name" not in marks or "meta.helm.sh/release-name" not in marks
    return any(key in marks for key in _HOOKS) and unit.kind != "Kustomization"


def _report_shared(
    owner: Unit,
    earlier: Resource,
    unit: Unit,
    resource: Resource,
    cause: str,
    is_common: bool,
    items: ResourceList,
) -> None:
    code = _CODES.get(unit.kind, "owned-twice") if owner.kind == unit.kind else "owned-twice"
    where = f"owned by both {owner} and {unit}" if owner is not unit else f"twice in {unit}"
    help = "each overwrites the other's version, and either can delete it; keep it in only one"
    if unit.declaration and _identity(unit.declaration) == _identity(resource):
        help = "its path holds its own manifest; name the folder of what it deploys"
    is_equal_copy = (
        _content(resource) == _content(earlier) and resource.kind not in _APPLICATIONS and owner is not unit
    )
    # What many units take from one manifest is a component or a base, which is shared by design.
    is_part = is_common and resource.kind != "Namespace" and _is_one_manifest(resource, earlier)
    is_harmless = is_equal_copy and (is_part or resource.group in _KEPT_BESIDE_EACH_USER)
    items.warn(
        code,
        f"{resource} is {where}",
        help=help,
        resource=resource,
        severity="info" if is_harmless else "warning",
        cause=cause,
        is_suspicion=is_equal_copy,
    )


def _content(resource: Resource) -> object:
    """Return what tells two copies apart. SOPS encrypts one text in many ways, all of one length."""
    content = {key: value for key, value in resource.body.items() if key not in ("metadata", "sops")}
    return (
        _CIPHERTEXT.sub(lambda each: str(len(each[1])), repr(content)) if "sops" in resource.body else content
    )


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
        # So is the file of an Application that a generator reads and passes on.
        if unit and unit.kind == "ApplicationSet" and _sources_of(managed) != _sources_of(root):
            _report_repeated_name(managed, root, items)
        elif not unit and (earlier := first.setdefault(identity, root)) is not root:
            _report_repeated_name(root, earlier, items, is_suspicion=True)  # they may be alternatives


def _sources_of(application: Resource) -> tuple[object, object]:
    return dig(application.body, "spec", "source"), dig(application.body, "spec", "sources")


def _report_repeated_name(
    resource: Resource, earlier: Resource, items: ResourceList, *, is_suspicion: bool = False
) -> None:
    here, there = (each.at.child("metadata", "name") for each in (resource, earlier))
    message = f'two {resource.kind}s are named "{resource.name}", so one overwrites the other'
    help = f"only one of them is rendered; the other is at {there.position()}"
    items.warn(
        "argocd-name-repeated", message, at=here, help=help, cause=str(resource), is_suspicion=is_suspicion
    )
