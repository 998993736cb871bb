"""Report the namespaces that objects are put into and that nothing creates."""

from collections import Counter

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import (
    MOST_UNITS_WITH_A_MISTAKE,
    Cluster,
    Key,
    Path,
    Place,
    Suggestion,
    Unit,
    dig,
    is_cluster_scoped,
    once_if_frozen,
    text_at,
)

from .evidence import RESOLVED_BEFORE, USUALLY_IN_GIT, Evidence
from .kinds import is_system_namespace
from .producers import ANYWHERE

# What is put into another's namespace is a setting or a rule. An application has a namespace of its own.
_APPLICATIONS = ("HelmRelease", "Deployment", "StatefulSet")
_ARGO_CDS_CHART = "argo-cd"  # as a namespace, that name is a choice and no typo of "argocd"
_Use = tuple[Resource, Path]


def check_namespaces(evidence: Evidence, items: ResourceList) -> set[str]:
    """Return the namespaces that objects are wrongly in, which breaks the references from there too."""
    cluster, inventory = evidence.cluster, evidence.inventory
    created = {each.name for each in cluster.of_kind("Namespace")}
    created.update(filter(None, map(_created_by, cluster.of_kind("HelmRelease", "Application", "Project"))))
    # Argo CD was installed before any of its Applications, in the namespace that most of them have.
    homes = Counter(each.namespace for each in cluster.of_kind("Application") if each.namespace)
    created.update(
        name
        for name, count in homes.most_common(1)
        if count > MOST_UNITS_WITH_A_MISTAKE or name == _ARGO_CDS_CHART
    )
    users: dict[str, list[_Use]] = {}
    for resource in cluster.owners:
        for namespace, field in _namespaces_used_by(resource):
            if namespace not in created:
                users.setdefault(namespace, []).append((resource, field))
    for namespace in sorted(created):
        inventory.add(Key("Namespace", "", namespace))
    users = {
        name: uses
        for name, uses in users.items()
        if "$" not in name and not inventory.has(Key("Namespace", "", name))
    }
    if not users:
        return set()
    present = inventory.index_beside(Key("Namespace", "", ""))
    misplaced = set()
    for namespace, uses in users.items():
        resource, field = uses[0]
        unit = cluster.owners[resource]
        units = {cluster.owners[each] for each, _ in uses}
        is_application = any(each.kind in _APPLICATIONS for each, _ in uses)
        key = Key("Namespace", "", namespace)
        may_exist = is_system_namespace(namespace) or any(
            each.is_unit and each.namespace in (ANYWHERE, namespace)
            for each in evidence.producers.named_like(key)
        )
        is_odd = is_application and not may_exist and len(units) <= MOST_UNITS_WITH_A_MISTAKE
        meant = present.typo(namespace)
        help = Suggestion(namespace, meant) if meant else _unused_destination(unit) if is_odd else ""
        if not help and evidence.is_expected(key):
            help = RESOLVED_BEFORE
        if not (help or may_exist) and evidence.breaks_a_habit(key, len(created), len(users)):
            help = USUALLY_IN_GIT
        is_guess = False
        if not (help or may_exist) and (other := _with_other_ending(namespace)) in created:
            help, is_guess = Suggestion(namespace, other), True
        is_mistake = bool(help) or (is_odd and evidence.is_exception("Namespace", len(created), len(users)))
        if not (is_mistake or evidence.is_complete):
            continue
        for user, own_field in uses:
            items.warn(
                "namespace-missing",
                f'nothing creates the namespace "{namespace}" of {user.kind} {user.name}',
                at=_place_of(namespace, cluster.owners[user], user, own_field),
                field=own_field,
                help=help or f"add a Namespace, or list Namespace/{namespace} under `existing:` in .krm.yaml",
                resource=user,
                severity="warning" if is_mistake else "info",
                cause=str(key),
                is_suspicion=is_guess or not (help or evidence.sees_all),
            )
        if is_mistake and field[0] == "metadata":
            misplaced.add(namespace)
    return misplaced


def is_misplaced(resource: Resource, wrong_namespaces: set[str], cluster: Cluster) -> bool:
    """Return whether an object is reported for its namespace, which explains what it misses there."""
    if resource.namespace or not resource.group.endswith(".fluxcd.io"):
        return resource.namespace in wrong_namespaces
    unit = cluster.owners.get(resource)
    return bool(unit and unit.kind == "Kustomization")  # flux-namespace-missing


def _with_other_ending(namespace: str) -> str:
    """Return the name with or without `-system`. A project's manual and its users often differ in that."""
    return namespace.removesuffix("-system") if namespace.endswith("-system") else f"{namespace}-system"


def _created_by(resource: Resource) -> str:
    spec = resource.body.get("spec")
    if resource.group == "project.openshift.io":
        return resource.name
    if dig(spec, "install", "createNamespace"):
        return text_at(spec, "targetNamespace")
    options = dig(spec, "syncPolicy", "syncOptions")
    creates = type(options) is list and "CreateNamespace=true" in options
    return text_at(spec, "destination", "namespace") if creates else ""


@once_if_frozen
def _namespaces_used_by(resource: Resource) -> list[tuple[str, Path]]:
    uses: list[tuple[str, Path]] = []
    if (
        resource.namespace
        and not resource.cluster_scoped
        and not is_cluster_scoped(resource.kind, resource.group)
    ):
        uses.append((resource.namespace, ("metadata", "namespace")))
    is_local_release = resource.kind == "HelmRelease" and not dig(resource.body, "spec", "kubeConfig")
    if is_local_release and (target := text_at(resource.body, "spec", "targetNamespace")):
        uses.append((target, ("spec", "targetNamespace")))
    return uses


def _unused_destination(unit: Unit) -> str:
    """Return help if the unit creates a namespace, and puts nothing there."""
    created = _created_by(unit.declaration) if unit.declaration else ""
    if created and all(each.namespace != created for each in unit.resources):
        return f'{unit} creates only its destination, "{created}", and puts nothing there'
    return ""


def _place_of(namespace: str, unit: Unit, resource: Resource, field: Path) -> Place:
    declaration = unit.declaration
    if declaration and field[0] == "metadata":
        for path in (("spec", "targetNamespace"), ("spec", "destination", "namespace")):
            if text_at(declaration.body, *path) == namespace:
                return declaration.at.child(*path)
    return resource.place_of(field)
