"""Find an object in the cluster around a Kustomization that is built alone, and render little for that."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.references.objects import Catalog
from krm.gitops.core.repository import Repository
from krm.gitops.core.walk import Follows
from krm.gitops.discovery.declarations import declared_paths
from krm.kyaml.nodes import text_at
from krm.kyaml.read.reader import read_documents
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource

# Generators and operators make these under names that no file need hold.
_GENERATED = ("ConfigMap", "Secret")
_TEMPLATED = re.compile(r"\$\{|<<")


class Surroundings:
    def __init__(self, repository: Repository, render: Callable[[Follows], Catalog]) -> None:
        """`render` gives the objects of the cluster's root, and of the units that are followed."""
        self._repository = repository
        self._render = render
        self._near: dict[Key, Catalog | None] = {}

    def catalogs(self, key: Key) -> Iterator[Catalog]:
        """Yield ever more of the cluster, as long as the object may still be found in it."""
        yield self._root
        if key.name:
            if self._root.maker_of(key):
                return
            if key not in self._near:
                self._near[key] = self._units_that_mention(key)
            if near := self._near[key]:
                yield near
            if near.maker_of(key) if near else key.kind not in _GENERATED:
                return
        yield self._whole

    @cached_property
    def _root(self) -> Catalog:
        return self._render(lambda declaration: False)

    @cached_property
    def _whole(self) -> Catalog:
        return self._render(lambda declaration: True)

    def _units_that_mention(self, key: Key) -> Catalog | None:
        def follows(declaration: Resource) -> bool:
            return any(f"/{path}/" in file for path in declared_paths(declaration) for file in files)

        files = [path for path, source in self._sources.items() if _may_define(source, key)]
        return self._render(follows) if files else None

    @cached_property
    def _sources(self) -> dict[str, Source]:
        return dict(self._repository.sources_named((".yaml", ".yml", ".json"), lambda path, is_folder: False))


def _may_define(source: Source, key: Key) -> bool:
    data = source.data
    if key.kind in _GENERATED:
        return key.name.encode() in data and b".toolkit.fluxcd.io/" not in data
    if key.kind == "CustomResourceDefinition":
        return key.name.encode() in data
    if re.search(rb"kind\W+FluxInstance", data) and b"CustomResourceDefinition" not in data:
        return True  # it makes a source
    if key.kind.encode() not in data or not re.search(rb"source\.\w+\.fluxcd\.io/v", data):
        return False
    with suppress(InputError):
        names = [name for body, _ in read_documents(source) for name in _names_of(key.kind, body)]
        # A step may add to a name, and a variable or an input may stand for any.
        return any(name in key.name or _TEMPLATED.search(name) for name in names)
    return True


def _names_of(kind: str, node: Any) -> Iterator[str]:
    if type(node) is dict and node.get("kind") == kind and "metadata" in node:
        yield text_at(node, "metadata", "name")
    elif type(node) in (dict, list):
        for child in node.values() if type(node) is dict else node:
            yield from _names_of(kind, child)
