"""Find the resource that a reference means, by the names that resources used to have."""

from collections.abc import Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from krm.model.names.affixes import Rivals
from krm.model.resources.fieldspec import TypeFilter
from krm.model.resources.resource import CLUSTER_SCOPE, Resource

_KIND = attrgetter("kind")


class Viewpoint(NamedTuple):
    """What a referrer can see: its own namespace, and those of a RoleBinding's subjects."""

    namespace: str
    also: frozenset[str] = frozenset()


class Referents:
    def __init__(self, resources: Iterable[Resource]) -> None:
        # By previous name, then by current namespace. A resource with no history is never meant.
        self.by_name: dict[str, dict[str, list[Resource]]] = {}
        self._rivals: dict[object, Rivals] = {}
        self._order = {resource: index for index, resource in enumerate(resources)}
        self.current_names = {resource.name for resource in self._order}
        for resource in self._order:
            namespace = resource.effective_namespace
            for _, name, _ in resource.previous:
                if name not in self.by_name:
                    self.by_name[name] = {namespace: [resource]}
                elif resource not in (called := self.by_name[name].setdefault(namespace, []))[-1:]:
                    called.append(resource)

    @cached_property
    def _moves(self) -> dict[str, set[str]]:
        """Return, by original namespace, the namespaces where those resources are now."""
        moves: dict[str, set[str]] = {}
        for resource in self._order:
            moves.setdefault(resource.original.namespace, set()).add(resource.effective_namespace)
        return moves

    def rivals(
        self, name: str, types: tuple[TypeFilter, ...], viewpoint: Viewpoint, written_namespace: str | None
    ) -> Rivals:
        """Return the visible resources that once had this name and each of these types."""
        key = name, viewpoint, written_namespace, types
        if key not in self._rivals:
            found = self._visible(name, viewpoint, written_namespace)
            for wanted in types:
                found = [resource for resource in found if _once_was(resource, wanted)]
            found = [resource for resource in found if _is_reachable(resource, viewpoint)]
            if len(found) > 1:
                found.sort(key=self._order.__getitem__)
            self._rivals[key] = Rivals(found)
        return self._rivals[key]

    def _visible(self, name: str, viewpoint: Viewpoint, written: str | None) -> list[Resource]:
        by_namespace = self.by_name[name]
        sees_all = viewpoint.namespace == CLUSTER_SCOPE
        seen = by_namespace.keys() if sees_all else {CLUSTER_SCOPE, viewpoint.namespace, *viewpoint.also}
        if written is None:
            return [resource for namespace in seen for resource in by_namespace.get(namespace, ())]
        # The namespace written in a reference is an original one, if anything in sight came from there.
        destinations = self._moves.get(written, set())
        is_original = bool(destinations) if sees_all else not destinations.isdisjoint(seen)
        if not is_original:
            return by_namespace.get(written, []) if written in seen else []
        found = (
            resource for namespace in destinations & seen for resource in by_namespace.get(namespace, ())
        )
        return [resource for resource in found if resource.previous[0].namespace == written]


def _once_was(resource: Resource, wanted: TypeFilter) -> bool:
    if wanted.kind and wanted.kind not in map(_KIND, resource.previous):
        return False
    return wanted.selects(resource.group, resource.version, wanted.kind)


def _is_reachable(resource: Resource, viewpoint: Viewpoint) -> bool:
    """Return whether the referrer can name it. Only a ServiceAccount can be in another namespace."""
    if viewpoint.namespace in (CLUSTER_SCOPE, resource.effective_namespace) or resource.cluster_scoped:
        return True
    return resource.kind == "ServiceAccount" and bool(resource.namespace)
