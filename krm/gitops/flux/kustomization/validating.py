"""Validate a Flux Kustomization before it is rendered, against the CRD that its cluster has."""

from collections.abc import Callable, Iterable

from krm.apiserver.flux.kind import CRD_NAME
from krm.apiserver.problems import DEPRECATED
from krm.gitops.core.repository import Repository
from krm.gitops.flux.inline_edits import function_step
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.sdk import Resource, ResourceList

CRD = Key("CustomResourceDefinition", "", CRD_NAME)
_OLDER_VERSIONS = ("v1beta1", "v1beta2")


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
    is_older = options.keeps_unknown and kustomization.version in _OLDER_VERSIONS
    if is_refused and (crd := cluster_crd() or crd_among(repository.given_schemas.all_crds)):
        results = results_with(crd)
    elif is_older and not repository.flags.base:  # a cluster that is in use has a Flux that serves it
        results = [_as_deprecated(each) if is_about_the_version(each) else each for each in results]
    return [adjust_severity(each, "peer-accepts") if options.build.compat else each for each in results]


def is_about_the_version(result: Result) -> bool:
    return result.at is not None and result.at.path == ("apiVersion",)


def _as_deprecated(result: Result) -> Result:
    return result._replace(severity="warning", code=DEPRECATED, help="only older releases of Flux serve this")
