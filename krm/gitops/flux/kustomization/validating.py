"""Validate a Flux Kustomization before it is rendered, against the CRD that its cluster has."""

from collections.abc import Callable, Iterable

from krm.apiserver.flux.kind import CRD_NAME
from krm.gitops.core.repository import Repository
from krm.gitops.flux.inline_edits import function_step
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.sdk import Resource, ResourceList

CRD = Key("CustomResourceDefinition", "", CRD_NAME)


def crd_among(resources: Iterable[Resource]) -> Resource | None:
    return next((each for each in resources if Key.of(each) == CRD), None)


def validate(
    kustomization: Resource,
    repository: Repository,
    cluster_crd: Callable[[], Resource | None] = lambda: None,
    *,
    is_rendered: bool,
) -> list[Result]:
    """Return what is wrong with the object. The flux CLI builds it anyway, so `--compat` has no errors.

    The cluster's CRD is looked for only if the shipped one refuses the object, since asking for it would
    render the unit again when it appears.
    """
    if kustomization.at.source is None:  # it is one that krm assumes
        return []
    options = repository.options
    step = function_step(
        "flux-validate", kustomization.at, profile=options.flux_profile, advisory=True, rendered=is_rendered
    )

    def results_with(*crds: Resource) -> list[Result]:
        items = ResourceList([kustomization])
        items.read_only += crds
        step.function(items, step.config)
        return items.results

    results = results_with()
    is_refused = any(each.severity == "error" for each in results)
    if is_refused and (crd := cluster_crd() or crd_among(repository.given_schemas.all_crds)):
        results = results_with(crd)
    return [adjust_severity(each, "peer-accepts") if options.build.compat else each for each in results]
