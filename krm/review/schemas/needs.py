"""Render a repository, and find the types that no CRD in their cluster describes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from krm.apiserver.catalogs.catalog import can_be_custom
from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import open_walk
from krm.model.items.findings import Policy
from krm.model.schema.crd import Crd, is_crd
from krm.model.schema.types import Type
from krm.review.check.components import ComponentUse
from krm.review.check.entry_points import CheckedEntry
from krm.review.check.one_repository import check_scope
from krm.review.check.report import Counts
from krm.review.check.scope import Scope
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
    """Render all that `krm check` validates, in this process, since CRDs are too large to leave a worker."""
    needs, policy = Needs(), Policy()

    def render(entry: EntryPoint) -> CheckedEntry:
        try:
            cluster = open_walk(repository, entry).run()
        except InputError:
            coverage = Coverage(unfinished=frozenset([entry.path]), has_failure=True)
        else:
            coverage = Coverage.of(cluster)
            if entry.role != "part":
                _add_needs(cluster.units, needs)
        if coverage.has_failure and entry.is_deployed and entry.role != "part" and not entry.is_alone:
            needs.is_complete = False
        return CheckedEntry(entry, [], coverage, Counts(), ComponentUse(policy))

    check_scope(Scope(repository, [repository.root]), policy, lambda entries: list(map(render, entries)))
    return needs


def _add_needs(units: Sequence[Unit], needs: Needs) -> None:
    validator = validator_of(units)
    for unit in units:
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
