"""Read the sources and folders that Flux's objects name, without rendering them."""

from krm.apiserver.flux.kind import is_flux_kustomization
from krm.gitops.discovery.declarations import literal_paths
from krm.kyaml.nodes import dig, maps_at, text_at
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource
from krm.model.typed.model import Model

OPERATOR_GROUP = "fluxcd.controlplane.io"


class Reference(Model):
    kind: str = "Kustomization"
    name: str = ""
    namespace: str = ""

    def key(self, referrer: Key) -> Key:
        return Key(self.kind, self.namespace or referrer.namespace, self.name)


def is_flux_declaration(resource: Resource) -> bool:
    return (resource.group, resource.kind) == (OPERATOR_GROUP, "ResourceSet") or is_flux_kustomization(
        resource
    )


def sync_of(resource: Resource) -> dict[str, object] | None:
    """Return the `sync` of a FluxInstance, or of the HelmRelease that installs one."""
    sync = None
    if (resource.group, resource.kind) == (OPERATOR_GROUP, "FluxInstance"):
        sync = dig(resource.body, "spec", "sync")
    elif (resource.group, resource.kind) == ("helm.toolkit.fluxcd.io", "HelmRelease"):
        sync = dig(resource.body, "spec", "values", "instance", "sync")
    return sync if type(sync) is dict and sync.get("url") else None


def flux_paths(declaration: Resource) -> list[str]:
    """Return the folders that an object names, from the root of its source."""
    spec = declaration.body.get("spec")
    nested = (each.get("spec") for each in maps_at(spec, "resources") if each.get("kind") == "Kustomization")
    return literal_paths(dig(holder, "path") for holder in (sync_of(declaration) or spec, *nested))


def syncs_a_whole_artifact(instance: Resource) -> bool:
    """Return whether a FluxInstance syncs the root of an artifact, which is then the cluster's own folder."""
    return dig(sync_of(instance), "kind") in ("OCIRepository", "Bucket") and flux_paths(instance) == [""]


def source_key_of(kustomization: Resource) -> Key | None:
    reference = dig(kustomization.body, "spec", "sourceRef")
    kind, namespace, name = (text_at(reference, field) for field in Key._fields)
    return Key(kind, namespace or Key.of(kustomization).namespace, name) if name else None
