"""Check Flux Kustomizations against the rules of a profile."""

from krm.apiserver.flux.kind import CRD_NAME, GROUP, KIND, is_flux_kustomization
from krm.apiserver.flux.rules import Profile
from krm.base.errors import Severity
from krm.kyaml.nodes import map_at
from krm.model.schema.crd import Crd, is_crd
from krm.sdk import Config, Resource, ResourceList, function
from krm.sdk.common.flux_templates import opts_out
from krm_functions.flux_validate.findings import Finding, Weight, findings


class FluxValidator(Config):
    profile: Profile = "recommended"
    """Which rules to check. Each profile has the rules of those before it."""
    advisory: bool = False
    """Only warn about rules beyond `upstream`, and only note `spec.resources`."""
    rendered: bool = False
    """Variables have been substituted already, so judge a value that holds `${VAR}` as it stands."""


@function("flux-validate", FluxValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: FluxValidator) -> None:
    everything = (*items, *items.read_only)
    crds = [Crd(each) for each in everything if is_crd(each) and each.name == CRD_NAME]
    crds += items.schema.crds_of(GROUP, KIND)
    for resource in filter(is_flux_kustomization, everything):
        is_template = not config.rendered and _may_be_substituted(resource)
        for finding in findings(resource, crds, config.profile, is_template=is_template):
            items.warn(
                finding.error.code,
                f"{resource}: {finding}",
                help=finding.error.help,
                resource=resource,
                field=finding.path,
                severity=_severity(finding, config),
            )


def _may_be_substituted(resource: Resource) -> bool:
    is_from_cluster = "uid" in map_at(resource.body, "metadata")
    return not (is_from_cluster or opts_out(resource))


def _severity(finding: Finding, config: FluxValidator) -> Severity:
    match finding.weight:
        case Weight.REJECTED:
            return "error"
        case Weight.DISCOURAGED:
            return "warning" if config.advisory else "error"
        case Weight.EXTENSION:
            return "info" if config.advisory else "warning"
        case Weight.UNDECIDED:
            return "info"
