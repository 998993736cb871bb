"""Which files some walks have reached. It is small enough to leave a worker."""

from collections.abc import Sequence
from typing import NamedTuple

from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.deployers import ClusterSource, deployers


class Coverage(NamedTuple):
    inputs: frozenset[str] = frozenset()
    """The real paths that units have read or looked for."""
    unfinished: frozenset[str] = frozenset()
    """The folders of units that failed or were not expanded. They might have read all that these lead to."""
    has_failure: bool = False
    used_sources: frozenset[str] = frozenset()
    sources: frozenset[ClusterSource] = frozenset()

    @classmethod
    def of(cls, cluster: RenderedCluster) -> "Coverage":
        units, context = cluster.units, cluster.units[0].renderer.context
        sources = [each.source_of(cluster) for each in deployers()] if context.is_whole_cluster else []
        return cls(
            frozenset().union(*(unit.inputs for unit in units)),
            frozenset(folder for unit in units if unit.resources is None for folder in unit.folders),
            any(unit.resources is None and unit.has_failed for unit in units),
            frozenset(context.repository.used_sources),
            frozenset(filter(None, sources)),
        )

    @classmethod
    def joined(cls, parts: Sequence["Coverage"]) -> "Coverage":
        return cls(
            frozenset().union(*(each.inputs for each in parts)),
            frozenset().union(*(each.unfinished for each in parts)),
            any(each.has_failure for each in parts),
            frozenset().union(*(each.used_sources for each in parts)),
            frozenset().union(*(each.sources for each in parts)),
        )

    def __or__(self, other: "Coverage") -> "Coverage":
        return Coverage.joined([self, other])
