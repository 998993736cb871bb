"""Read the switches of Flux's objects: labels, annotations and fields of a spec."""

from krm.apiserver.flux.kind import GROUP
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig, to_json_data
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource


def is_marked(resource: Resource, name: str, value: str) -> bool:
    """Return whether a label or an annotation of the controller has this value."""
    return any(
        marks.get(f"{GROUP}/{name}", "").lower() == value for marks in (resource.labels, resource.annotations)
    )


def is_set(declaration: Resource, field: str) -> bool:
    return to_json_data(dig(declaration.body, "spec", field)) is True


def destination_of(declaration: Resource, parent: Unit | None) -> str:
    """Return a name for the cluster that `spec.kubeConfig` leads to, or else the parent's destination."""
    if not (config := dig(declaration.body, "spec", "kubeConfig")):
        return parent.destination if parent else ""
    name = dig(config, "secretRef", "name") or dig(config, "configMapRef", "name")
    return f"{Key.of(declaration).namespace}/{text_of(name)}"
