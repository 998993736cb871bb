"""`krm flux build`: render a file of Flux Kustomizations, or a cluster's folder.

A unit that fails has an error among the results, and the others carry on. InputError is raised only if there
is nothing to start from, or the walk does not end.
"""

import os
from typing import NamedTuple

from krm.apiserver.flux.kind import is_flux_kustomization
from krm.base.codes import code_named
from krm.gitops.core.kinds import unit_kind
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.units import Context, Unit
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import walk_from
from krm.gitops.discovery.roots import repository_around
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.run.pipeline import Observer


class Rendered(NamedTuple):
    units: list[Unit]
    results: list[Result]


def render(path: str, options: RepositoryOptions, observer: Observer | None = None) -> Rendered:
    def follows(declaration: Resource) -> bool:
        if is_flux_kustomization(declaration):
            return options.recursive
        if declaration.kind == "HelmRelease":
            return options.build.enable_helm
        kind = unit_kind(declaration)
        return bool(kind and kind.expands_in_place) and not options.build.compat

    with repository_around(path, options) as repository:
        real = os.path.realpath(path)
        files = () if os.path.isdir(path) else (path,)
        entry = EntryPoint(
            repository.relative(real),
            real,
            "units" if files else "cluster",
            "flux",
            files=files,
            is_named=True,
        )
        walk = walk_from(Context(repository, real, observer), entry, options.name, follows, options.recursive)
        cluster = walk.run()
        results = repository.results + cluster.unit_results
        if options.recursive:
            results += cluster.check_together()
        if walk.context.is_whole_cluster and not any(unit.has_failed for unit in cluster.units):
            results += repository.unused_sources(flags_only=True)
    if all(unit.resources is None for unit in cluster.units):  # printing nothing would read as "prune it all"
        results = [
            adjust_severity(r, "nothing-rendered") if code_named(r.code).out_of_sight else r for r in results
        ]
    return Rendered(cluster.units, repository.apply_silence(results))
