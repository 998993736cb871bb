"""What kustomize-controller does with an object that is no longer in git."""

from krm.apiserver.flux.kind import GROUP
from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Fate
from krm.kyaml.nodes import dig, to_json_data
from krm.kyaml.scalars import text_of
from krm.model.resources.resource import Resource

_PROTECTIONS = (("prune", "disabled"), ("reconcile", "disabled"), ("ssa", "ignore"))


def fate_on_removal(kustomization: Resource, resource: Resource) -> Fate:
    if not is_set(kustomization, "prune"):
        return Fate(False, "prune is false")
    return _protection(resource) or Fate(True, "pruned")


def fate_on_deletion(kustomization: Resource, resource: Resource) -> Fate:
    policy = dig(kustomization.body, "spec", "deletionPolicy")
    if is_set(kustomization, "suspend"):
        return Fate(False, "its Kustomization was suspended")
    if policy == "Orphan":
        return Fate(False, "deletionPolicy is Orphan")
    if policy in ("Delete", "WaitForTermination"):
        return _protection(resource) or Fate(True, f"deletionPolicy is {policy}")
    return fate_on_removal(kustomization, resource)


def _protection(resource: Resource) -> Fate | None:
    for name, value in _PROTECTIONS:
        if is_marked(resource, name, value):
            return Fate(False, f"it has {GROUP}/{name}: {value}")
    return None


def is_marked(resource: Resource, name: str, value: str) -> bool:
    """Return whether a label or an annotation of the controller has this value."""
    return any(
        marks.get(f"{GROUP}/{name}", "").lower() == value for marks in (resource.labels, resource.annotations)
    )


def is_set(declaration: Resource, field: str) -> bool:
    return to_json_data(dig(declaration.body, "spec", field)) is True


def remote_cluster(declaration: Resource) -> str:
    """Return a name for the cluster that `spec.kubeConfig` leads to."""
    config = dig(declaration.body, "spec", "kubeConfig")
    name = dig(config, "secretRef", "name") or dig(config, "configMapRef", "name")
    return f"{Key.of(declaration).namespace}/{text_of(name)}"
