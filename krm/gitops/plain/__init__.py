"""Folders that no object declares, and that a person or a pipeline applies."""

from krm.gitops.core.kinds import UnitKind

_GROUP = "kustomize.config.k8s.io"
KUSTOMIZATION = UnitKind(_GROUP, "Folder", "krm.gitops.plain.renderer:PlainRenderer")
ROOT_CHART = UnitKind(_GROUP, "RootChart", "krm.gitops.plain.chart:RootChartRenderer")
BUILT_ALONE = {
    "base": UnitKind(_GROUP, "Base", "krm.gitops.plain.renderer:BaseRenderer"),
    "chart": UnitKind(_GROUP, "Chart", "krm.gitops.plain.chart:ChartRenderer"),
    "manifests": UnitKind(_GROUP, "Manifests", "krm.gitops.plain.manifests:ManifestsRenderer"),
}
"""By the role of the entry point."""
KINDS = (KUSTOMIZATION, ROOT_CHART, *BUILT_ALONE.values())
