"""The names by which a Flux Kustomization is known."""

from krm.model.resources.resource import Resource

GROUP = "kustomize.toolkit.fluxcd.io"
KIND = "Kustomization"
CRD_NAME = f"kustomizations.{GROUP}"


def is_flux_kustomization(resource: Resource) -> bool:
    return resource.kind == KIND and resource.group == GROUP
