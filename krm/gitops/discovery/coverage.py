"""The files that some walks have reached, in a form that a worker can send back cheaply."""

from collections.abc import Sequence
from typing import NamedTuple

from krm.gitops.core.kinds import declares_release
from krm.gitops.core.units import Unit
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
    rendered: frozenset[str] = frozenset()
    """The inputs of the units that gave resources."""
    folders: frozenset[str] = frozenset()
    """The folders of those units."""
    has_blind_spot: bool = False
    """A unit that may declare others is out of sight."""
    left_out: frozenset[str] = frozenset()

    @classmethod
    def of(cls, cluster: RenderedCluster) -> "Coverage":
        units, context = cluster.units, cluster.units[0].renderer.context
        sources = [each.source_of(cluster) for each in deployers()] if context.is_whole_cluster else []
        rendered = [unit for unit in units if unit.resources is not None or unit.is_skipped]
        unfinished = [unit for unit in units if unit.resources is None and not unit.is_skipped]
        return cls(
            frozenset().union(*(unit.inputs for unit in units)),
            frozenset(folder for unit in unfinished for folder in unit.folders),
            any(unit.has_failed for unit in unfinished),
            frozenset(context.repository.used_sources),
            frozenset(filter(None, sources)),
            frozenset().union(*(unit.inputs for unit in rendered)),
            frozenset(folder for unit in rendered for folder in unit.folders),
            any(map(_may_hide_units, units)),
            frozenset().union(*(unit.left_out for unit in rendered)),
        )

    @classmethod
    def joined(cls, parts: Sequence["Coverage"]) -> "Coverage":
        fields = zip(cls(), *parts, strict=True)
        return cls._make(any(rest) if empty is False else frozenset().union(*rest) for empty, *rest in fields)

    def __or__(self, other: "Coverage") -> "Coverage":
        return Coverage.joined([self, other])


def _may_hide_units(unit: Unit) -> bool:
    is_release = declares_release(unit.declaration)
    return bool(unit.unknown) and unit.renderer.is_controller and not (is_release or unit.is_skipped)
