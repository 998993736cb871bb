"""Which files some walks have reached. It is small enough to leave a worker."""

from collections.abc import Sequence
from typing import NamedTuple

from krm.gitops.core.walk import RenderedCluster
from krm.gitops.flux.kustomization.spec import source_key_of
from krm.gitops.flux.source_folders import SourceFolders
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of


class Coverage(NamedTuple):
    inputs: frozenset[str] = frozenset()
    """The real paths that units have read or looked for."""
    unfinished: frozenset[str] = frozenset()
    """The folders of units that failed or were not expanded. They might have read all that these lead to."""
    has_failure: bool = False
    used_sources: frozenset[str] = frozenset()
    ignores: frozenset[tuple[str, str]] = frozenset()
    """For each Flux cluster, the folder of its source and the source's `spec.ignore`."""

    @classmethod
    def of(cls, cluster: RenderedCluster) -> "Coverage":
        units, ignores = cluster.units, set()
        context = units[0].renderer.context
        if context.is_whole_cluster and (key := source_key_of(units[0].declaration)):
            source = cluster.objects.get(key)
            patterns = text_of(dig(source.body, "spec", "ignore") or "") if source else ""
            ignores.add((context.shared(SourceFolders).root, patterns))
        return cls(
            frozenset().union(*(unit.inputs for unit in units)),
            frozenset(folder for unit in units if unit.resources is None for folder in unit.folders),
            any(unit.resources is None and unit.has_failed for unit in units),
            frozenset(context.repository.used_sources),
            frozenset(ignores),
        )

    @classmethod
    def joined(cls, parts: Sequence["Coverage"]) -> "Coverage":
        return cls(
            frozenset().union(*(each.inputs for each in parts)),
            frozenset().union(*(each.unfinished for each in parts)),
            any(each.has_failure for each in parts),
            frozenset().union(*(each.used_sources for each in parts)),
            frozenset().union(*(each.ignores for each in parts)),
        )

    def __or__(self, other: "Coverage") -> "Coverage":
        return Coverage.joined([self, other])
