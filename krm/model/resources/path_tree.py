"""Follow many field specs' paths in one walk. Tables repeat long prefixes such as `spec/template/spec`."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from krm.kyaml.nodes import Map
from krm.kyaml.scalars import is_null
from krm.model.resources.field_errors import wrong_type
from krm.model.resources.fieldspec import index_error, is_index, steps_of
from krm.model.resources.resource import Resource

# The number of the path that leads there, the parent map, and the key in it.
Hit = tuple[int, Map, str]


class PathTree:
    """Several paths, merged by their prefixes. `find` gives the hits of `fields_at`, and creates nothing."""

    def __init__(self, paths: Iterable[str] = (), names: tuple[str, ...] = ()) -> None:
        self._names = names
        self._children: dict[str, PathTree] = {}
        self._ending_here: list[int] = []
        self._is_list = False
        self._index = ""  # the name of a child that is a number
        for number, path in enumerate(paths):
            node = self
            for name, is_list in steps_of(path):
                if name not in node._children:
                    node._children[name] = PathTree(names=(*node._names, name))
                    if is_index(name):
                        node._index = name
                node = node._children[name]
                node._is_list |= is_list
            node._ending_here.append(number)

    def find(self, resource: Resource) -> list[Hit]:
        """Return the fields that the resource has, in the order of the paths."""
        hits: list[Hit] = []
        self._walk(resource, resource.body, hits)
        if len(hits) > 1:
            hits.sort(key=itemgetter(0))
        return hits

    def _walk(self, resource: Resource, node: Any, hits: list[Hit]) -> None:
        if type(node) is dict:
            if self._index and self._index not in node:
                raise index_error(resource, [*self._names, self._index])
            for name, child in self._children.items():
                if name in node:
                    if child._is_list and is_null(node[name]):
                        node[name] = []
                    for number in child._ending_here:
                        hits.append((number, node, name))
                    if child._children:
                        child._walk(resource, node[name], hits)
        elif type(node) is list:
            for element in node:
                self._walk(resource, element, hits)
        elif not is_null(node):
            raise wrong_type(resource, list(self._names), node, "a map or a list")
