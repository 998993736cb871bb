"""Render a repository, and find the types that no CRD in their cluster describes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from krm.apiserver.catalogs.catalog import can_be_custom
from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.repository import Repository
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.layout import Layout
from krm.model.schema.crd import Crd, is_crd
from krm.model.schema.types import Type
from krm.review.validation.clusters import validator_of


@dataclass
class Needs:
    objects: Counter[Type] = field(default_factory=Counter)
    """How many objects of each type lack a CRD."""
    files: dict[Type, dict[Source, None]] = field(default_factory=dict)
    """The files that those objects were read from."""
    crds: dict[tuple[str, str], tuple[Crd, str]] = field(default_factory=dict)
    """The first CRD of each group and kind in any cluster, and the unit that renders it."""
    is_complete: bool = True
    """False if something failed to render, so that further types may be in use."""


def find_needs(repository: Repository) -> Needs:
    needs = Needs()
    for cluster in _clusters(repository, needs):
        validator = validator_of(cluster.units)
        for unit in cluster.units:
            for resource in unit.resources or ():
                if is_crd(resource):
                    crd = Crd(resource)
                    needs.crds.setdefault((crd.group, crd.kind), (crd, str(unit)))
                tag = resource.group, resource.version, resource.kind
                if resource.is_local_config or not validator.lacks_crd(resource) or not can_be_custom(tag):
                    continue
                needs.objects[tag] += 1
                if resource.at.source:
                    needs.files.setdefault(tag, {})[resource.at.source] = None
    return needs


def _clusters(repository: Repository, needs: Needs) -> Iterator[RenderedCluster]:
    layout, coverage = Layout(repository, [repository.root]), Coverage()
    while entries := layout.next_entry_points(coverage):
        parts = [coverage]
        for entry in entries:
            try:
                cluster = open_walk(repository, entry).run()
            except InputError:
                parts.append(Coverage(unfinished=frozenset([entry.path]), has_failure=True))
            else:
                parts.append(Coverage.of(cluster))
                yield cluster
            needs.is_complete &= not (entry.is_deployed and parts[-1].has_failure)
        coverage = Coverage.joined(parts)
