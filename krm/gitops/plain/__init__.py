"""Folders that no object declares, and that a person or a pipeline applies."""

from krm.gitops.core.kinds import UnitKind

KUSTOMIZATION = UnitKind("kustomize.config.k8s.io", "Folder", "krm.gitops.plain.renderer:PlainRenderer")
KINDS = (KUSTOMIZATION,)
