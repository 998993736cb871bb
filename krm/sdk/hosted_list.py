"""The ResourceList of a function that runs on its own, with what a generator must know about its host."""

import re
from collections.abc import Mapping
from types import MappingProxyType

from krm.kyaml.resource import Name, Resource
from krm.names.content_hash import HASH_PATTERN
from krm.sdk.resource_list import ResourceList


class HostedList(ResourceList):
    # Under kustomize's `generators:`, the function never sees the object that it is to merge into.
    host_merges = False
    # What generators wrote on earlier runs, by the name asked for. It is not among the items.
    earlier: Mapping[Name, Resource] = MappingProxyType({})

    def set_aside(self, earlier: Mapping[Name, Resource]) -> None:
        self.earlier = {name: resource for name, resource in earlier.items() if resource in self}
        for resource in self.earlier.values():
            self.remove(resource)

    def bring_back(self, name: Name) -> None:
        """Make earlier output an item again, as it was before hashing, so that it can be merged into."""
        if resource := self.earlier.get(name):
            self.earlier = {key: other for key, other in self.earlier.items() if key != name}
            self.add(resource)
            resource.needs_hash = bool(re.search(f"{re.escape(name.name)}-{HASH_PATTERN}", resource.name))
            self.rename(resource, name=name.name)
            resource.previous += (name,)
            self.changed(resource)
