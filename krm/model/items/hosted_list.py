"""The ResourceList of a function that runs on its own, with what a generator must know about its host."""

import re
from collections.abc import Mapping, Sequence
from types import MappingProxyType

from krm.model.items.resource_list import ResourceList
from krm.model.names.content_hash import HASH_PATTERN
from krm.model.resources.resource import Name, Resource


class HostedList(ResourceList):
    has_kustomization = False
    # Under kustomize's `generators:`, the function never sees the object that it is to merge into.
    host_merges = False
    # Whether the items come from the files of a kpt package.
    is_package = False
    # Outside kustomize, the items may be the result of an earlier run of the whole pipeline.
    may_be_rendered = False
    # What generators wrote on earlier runs, by the name asked for. It is not among the items.
    earlier: Mapping[Name, Resource] = MappingProxyType({})
    # What the generators of subpackages wrote. It is among the items.
    inherited: Sequence[tuple[Name, Resource]] = ()

    def set_aside(self, earlier: Mapping[Name, Resource], inherited: Sequence[tuple[Name, Resource]]) -> None:
        """Take the output of earlier runs out of the items, and keep it for `merge_targets`."""
        self.may_be_rendered = True
        self.inherited = inherited
        self.earlier = earlier
        for resource in self.earlier.values():
            self.remove(resource)

    def merge_targets(self, new: Resource) -> list[Resource]:
        """Return what `new` could be merged into, even if an earlier run has since hashed or moved it."""
        if (found := self.find_by_id(new)) or not self.may_be_rendered:
            return found
        if resource := self.earlier.get(new.current):
            self.earlier = {name: other for name, other in self.earlier.items() if other is not resource}
            self.add(resource)
            resource.needs_hash = without_hash(resource, new.name) != resource.name
            self.rename(resource, name=new.name)
            return [resource]
        if found := [resource for name, resource in self.inherited if name == new.current]:
            for resource in found:
                if (unhashed := without_hash(resource, new.name)) != resource.name:
                    resource.needs_hash = True
                    self.rename(resource, name=unhashed)
            return found
        namesakes = [] if new.namespace else self.index.exact(name=new.name, kind=new.kind)
        return [each for each in namesakes if each.id[:4] == new.id[:4]]


def without_hash(resource: Resource, asked: str) -> str:
    return re.sub(f"(?<={re.escape(asked)})-{HASH_PATTERN}", "", resource.name, count=1)
