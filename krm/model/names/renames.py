"""Look up a renamed or moved resource by a name that is no longer in use."""

from collections.abc import Collection
from functools import cached_property

from krm.kyaml.nodes import dig
from krm.model.resources.annotation_names import BEHAVIOR, UNRECORDED_NAME
from krm.model.resources.resource import CLUSTER_SCOPE, Resource

# Others live in these too, so a reference to one may well be meant to stay.
_SHARED_NAMESPACES = ("default", "kube-system")


class Renames:
    def __init__(self, resources: Collection[Resource]) -> None:
        self.present: set[tuple[str, str, str]] = {resource.current for resource in resources}
        # By kind, old name and namespace: resources that have left that namespace, or are in it under
        # another name. None stands for any namespace.
        self.departed: dict[tuple[str, str, str], Resource] = {}
        self.renamed: dict[tuple[str, str, str | None], Resource] = {}
        # Sibling overlays of one base give one old name several new ones.
        self._by_affixes: dict[tuple[str, str, str, str], Resource] = {}
        for resource in resources:
            if (resource.previous or UNRECORDED_NAME in resource.marks) and not resource.is_local_config:
                self._file(resource, resource.kind)
                if resource.group and _makes_its_namesake(resource):
                    self._file(resource, "Secret")

    def _file(self, resource: Resource, kind: str) -> None:
        _, current_name, now = resource.current
        unrecorded = kind, resource.marks.get(UNRECORDED_NAME, current_name), now
        for _, name, namespace in (*resource.previous, unrecorded):
            if namespace != now:
                self.departed[kind, name, namespace] = resource
            if name != current_name:
                self.renamed[kind, name, now] = self.renamed[kind, name, None] = resource
                self._by_affixes[kind, name, now, _affixes(resource)] = resource

    def target(self, kind: str, name: str, written: str, referrer: Resource) -> Resource | None:
        """Return the resource that a stale reference meant, or None. `written` is its namespace."""
        namespace = written or referrer.effective_namespace
        if (kind, name, namespace) in self.present or (kind, name, CLUSTER_SCOPE) in self.present:
            return None
        for place in (namespace, CLUSTER_SCOPE):
            if target := self.renamed.get((kind, name, place)):
                return self._by_affixes.get((kind, name, place, _affixes(referrer)), target)
        if written:
            # A base may leave its ServiceAccount without a namespace, but a binding must give one.
            is_account = kind == "ServiceAccount" and name != "default"
            unplaced = self.departed.get((kind, name, "default")) if is_account else None
            return self.departed.get((kind, name, written)) or unplaced
        target = self.renamed.get((kind, name, None))
        return target if target and BEHAVIOR in target.marks and lacks_namespace(referrer, target) else None

    def renamed_anywhere(self, kind: str, name: str) -> Resource | None:
        """Return the resource that had this name, unless some namespace still has one of that name."""
        return None if (kind, name) in self._names_in_use else self.renamed.get((kind, name, None))

    @cached_property
    def _names_in_use(self) -> set[tuple[str, str]]:
        return {(kind, name) for kind, name, _ in self.present}

    def last_to_leave(self, namespace: str) -> Resource | None:
        """Return a workload, Service, account or Namespace that stood for a namespace which is now vacant."""
        return next(iter(self._vacated.get(namespace, {}).values()), None)

    def departed_user(self, account: str, namespace: str) -> Resource | None:
        """Return a workload that ran as this ServiceAccount in a namespace that is now vacant."""
        return self._vacated.get(namespace, {}).get(account)

    @cached_property
    def _vacated(self) -> dict[str, dict[object, Resource]]:
        """Return, for each vacant namespace, what has left it, by the account that its pods name or None."""
        occupied = {namespace for _, _, namespace in self.present}.union(_SHARED_NAMESPACES)
        found: dict[str, dict[object, Resource]] = {}
        for (kind, _, namespace), resource in self.departed.items():
            spec = dig(resource.body, "spec", "jobTemplate", "spec") or resource.body.get("spec")
            pod = dig(spec, "template", "spec")
            if namespace not in occupied and (pod or kind in ("Service", "ServiceAccount")):
                account = dig(pod, "serviceAccountName")
                found.setdefault(namespace, {}).setdefault(
                    account if isinstance(account, str) else None, resource
                )
        for (kind, name, _), resource in self.renamed.items():
            if kind == "Namespace" and name not in occupied:
                found.setdefault(name, {None: resource})
        return found


def _affixes(resource: Resource) -> str:
    return resource.name.replace(resource.original.name, "*", 1)


def _makes_its_namesake(resource: Resource) -> bool:
    """Return whether a controller turns the resource into a Secret of the same name."""
    if resource.kind == "ExternalSecret":
        return not dig(resource.body, "spec", "target", "name")
    return resource.kind == "SealedSecret"


def lacks_namespace(referrer: Resource, target: Resource) -> bool:
    """Return whether just one of the two has no namespace, and so may be applied to the other's."""
    return not referrer.cluster_scoped and bool(referrer.namespace) != bool(target.namespace)
