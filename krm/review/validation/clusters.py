"""Validate all that one walk has rendered, for `krm check`."""

from collections import Counter

from krm.apiserver.flux.shape import is_flux_kustomization
from krm.apiserver.kubernetes.releases import minor_of, nearest_release
from krm.apiserver.results import Validation, validator_for
from krm.gitops.core.repository import Repository
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.entry_points import EntryPoint, open_walk
from krm.model.items.results import Result
from krm.review.validation.echoes import Reported
from krm.review.validation.validating import validate_rendered


def validate_cluster(cluster: RenderedCluster, repository: Repository, entry: EntryPoint) -> Validation:
    """Return the findings as warnings, without those that the units' own results say already.

    Such a result moves to the line that wrote its value, which the validator has traced.
    """
    if entry.role == "part":  # a base is judged by its users
        return Validation([], 0, Counter())
    version = repository.cluster_settings(entry.path).kube_version
    release = nearest_release(version)
    resources = cluster.resources
    # What a build was only told of, through `crds:`, `openapi:` or `--crds`, counts for the whole cluster.
    told = [unit.schema for unit in cluster.units if unit.schema and unit.schema.has_listed_schemas]
    reported = Reported(cluster.unit_results)
    validation = validate_rendered(
        resources,
        validator_for(resources, release, told),
        build_again=lambda observer: open_walk(repository, entry, observer).run(),
        advisory=True,
        keep=lambda results: reported.new_or_better_placed(_beyond_flux_validate(results, cluster)),
        keep_traced=reported.new,
    )
    for unit in cluster.units:
        unit.results[:] = map(reported.at_its_cause, unit.results)
    if version and minor_of(version) != minor_of(release):
        message = (
            f"there are no schemas for Kubernetes {version}, so objects are judged by those of {release}"
        )
        validation.results.append(Result("info", "invalid-kube-version", message))
    return validation


def _beyond_flux_validate(results: list[Result], cluster: RenderedCluster) -> list[Result]:
    """Return the results without those on the spec of a Flux Kustomization, which its renderer judges."""
    judged = {unit.declaration.id for unit in cluster.units if is_flux_kustomization(unit.declaration)}
    return [
        each
        for each in results
        if not (each.resource and each.resource.id in judged and each.field[:1] == ("spec",))
    ]
