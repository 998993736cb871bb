"""What a name that no resource has any longer used to mean."""

from collections.abc import Collection

from krm.resources.annotation_names import BEHAVIOR, UNRECORDED_NAME
from krm.resources.resource import CLUSTER_SCOPE, Resource


class Renames:
    def __init__(self, resources: Collection[Resource]) -> None:
        self.present = {resource.current for resource in resources}
        # By kind, old name and namespace: resources that have left that namespace, or are in it under
        # another name. None stands for any namespace.
        self.departed: dict[tuple[str, str, str], Resource] = {}
        self.renamed: dict[tuple[str, str, str | None], Resource] = {}
        for resource in resources:
            if (resource.previous or UNRECORDED_NAME in resource.marks) and not resource.is_local_config:
                self._file(resource)

    def _file(self, resource: Resource) -> None:
        kind, current_name, now = resource.current
        unrecorded = kind, resource.marks.get(UNRECORDED_NAME, current_name), now
        for _, name, namespace in (*resource.previous, unrecorded):
            if namespace != now:
                self.departed[kind, name, namespace] = resource
            if name != current_name:
                self.renamed[kind, name, now] = self.renamed[kind, name, None] = resource

    def target(self, kind: str, name: str, written: str, referrer: Resource) -> Resource | None:
        """What a reference meant, if nothing is called that now. `written` is the namespace it gives."""
        namespace = written or referrer.effective_namespace
        if (kind, name, namespace) in self.present or (kind, name, CLUSTER_SCOPE) in self.present:
            return None
        for place in (namespace, CLUSTER_SCOPE):
            if target := self.renamed.get((kind, name, place)):
                return target
        if written:
            # A base may leave its ServiceAccount without a namespace, but a binding must give one.
            is_account = kind == "ServiceAccount" and name != "default"
            unplaced = self.departed.get((kind, name, "default")) if is_account else None
            return self.departed.get((kind, name, written)) or unplaced
        target = self.renamed.get((kind, name, None))
        return target if target and BEHAVIOR in target.marks and lacks_namespace(referrer, target) else None


def lacks_namespace(referrer: Resource, target: Resource) -> bool:
    """Whether just one of the two has no namespace, and so may be applied to the other's."""
    return not referrer.cluster_scoped and bool(referrer.namespace) != bool(target.namespace)
