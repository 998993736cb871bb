"""Argo CD Applications and ApplicationSets, rendered as Argo CD would, without a cluster."""

from krm.gitops.core.kinds import UnitKind

KINDS = (
    UnitKind(
        "argoproj.io",
        "Application",
        "krm.gitops.argocd.application:ApplicationRenderer",
        settings_label="argocd.argoproj.io/secret-type",
    ),
    UnitKind(
        "argoproj.io",
        "ApplicationSet",
        "krm.gitops.argocd.application_set:ApplicationSetRenderer",
        generates_units=True,
    ),
)
