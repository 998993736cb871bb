"""Render Flux Kustomizations offline. This is the package's entry.

    cluster = render("clusters/staging", FluxOptions(recursive=True), observer)
    for rendering in cluster.renderings:
        print(rendering.key, len(rendering.resources or ()))

Failures: a Kustomization that fails has `resources` None and an error among the results, and the others
carry on. InputError is raised only if there is nothing to start from, or the walk does not end.

Observers: a resource is one object from its loading to the end. Substitution, the owner labels and
`commonMetadata` are steps like any other, placed in the Flux object. An observer also sees builds whose
resources are not returned, such as one made before a ConfigMap with its variables was known.

Secrets: `krm.common.flux_variables.secret_fields(resource)` gives the paths at and below which a Secret's
value was substituted, and `is_secret_field(resource, path)` tests one. Ask once `render` has returned; mask
those fields as a Secret's own data. The config of a step may hold such values, so never show it. The results
are free of them. Secrets that SOPS encrypted are returned as they are; `krm.gitops.flux.printing` masks them.
"""

from typing import NamedTuple

from krm.gitops.flux.checks.dependencies import check_cluster
from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.kustomization.renderer import Renderer, Rendering
from krm.gitops.flux.repository import Repository
from krm.gitops.flux.sources import UNMAPPED, Sources, source_root
from krm.gitops.flux.walk import walk
from krm.items.results import Result
from krm.orchestrator.run.pipeline import Observer


class Cluster(NamedTuple):
    renderings: list[Rendering]  # each parent before its children
    results: list[Result]  # those of every rendering, and of the cluster as a whole


def render(path: str, options: FluxOptions, observer: Observer | None = None) -> Cluster:
    """`path` is a file with Flux Kustomizations, or a cluster's folder."""
    with Renderer(Sources(source_root(path, options.source), options), options, observer) as renderer:
        repository = Repository(renderer)
        roots = repository.roots(path)
        renderings, catalog = walk(renderer, roots, repository.find_in, recursive=options.recursive)
        results = [result for each in renderings for result in each.results]
        if options.recursive:
            results += check_cluster(renderings, repository.find_in(catalog.get))
    if all(each.resources is None for each in renderings):  # printing nothing would read as "prune it all"
        results = [r._replace(severity="error") if r.code == UNMAPPED else r for r in results]
    return Cluster(renderings, results)
