"""Which objects declare units, and the renderer of each. A renderer is imported for its first unit."""

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from krm.model.resources.resource import Resource

if TYPE_CHECKING:
    from krm.gitops.core.units import Context, Renderer


class UnitKind(NamedTuple):
    module: str
    renderer: str
    expands_in_place: bool = False
    """It stands for its objects, so it is rendered with its parent even without `--recursive`."""


_KINDS = {
    ("kustomize.toolkit.fluxcd.io", "Kustomization"): UnitKind(
        "flux.kustomization.renderer", "KustomizationRenderer"
    ),
    ("helm.toolkit.fluxcd.io", "HelmRelease"): UnitKind(
        "flux.helm_release.renderer", "HelmReleaseRenderer", expands_in_place=True
    ),
    ("fluxcd.controlplane.io", "ResourceSet"): UnitKind(
        "flux.operator.resource_set", "ResourceSetRenderer", expands_in_place=True
    ),
    ("fluxcd.controlplane.io", "FluxInstance"): UnitKind(
        "flux.operator.instance", "FluxInstanceRenderer", expands_in_place=True
    ),
    ("argoproj.io", "Application"): UnitKind("argocd.application", "ApplicationRenderer"),
    ("argoproj.io", "ApplicationSet"): UnitKind("argocd.application_set", "ApplicationSetRenderer"),
    ("kustomize.config.k8s.io", "Folder"): UnitKind("plain", "PlainRenderer"),
}


def unit_kind(resource: Resource) -> UnitKind | None:
    return _KINDS.get((resource.group, resource.kind))


def renderer_for(declaration: Resource, context: "Context") -> "Renderer":
    kind = _KINDS[declaration.group, declaration.kind]
    renderer: Renderer = context.shared(getattr(import_module(f"krm.gitops.{kind.module}"), kind.renderer))
    return renderer
