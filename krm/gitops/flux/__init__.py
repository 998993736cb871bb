"""Flux: its Kustomizations and HelmReleases, the Flux Operator's objects, and its clusters."""

from krm.gitops.core.kinds import UnitKind

_OPERATOR = "fluxcd.controlplane.io"
KINDS = (
    UnitKind(
        "kustomize.toolkit.fluxcd.io",
        "Kustomization",
        "krm.gitops.flux.kustomization.renderer:KustomizationRenderer",
        variable_sources=("spec", "postBuild", "substituteFrom"),
        merge_annotation=("kustomize.toolkit.fluxcd.io/ssa", "merge"),
    ),
    UnitKind(
        "helm.toolkit.fluxcd.io",
        "HelmRelease",
        "krm.gitops.flux.helm_release.renderer:HelmReleaseRenderer",
        expands_in_place=True,
        chart_values=("spec", "values"),
    ),
    UnitKind(
        _OPERATOR,
        "ResourceSet",
        "krm.gitops.flux.operator.resource_set:ResourceSetRenderer",
        expands_in_place=True,
        generates_units=True,
    ),
    UnitKind(
        _OPERATOR,
        "FluxInstance",
        "krm.gitops.flux.operator.instance:FluxInstanceRenderer",
        expands_in_place=True,
    ),
)
