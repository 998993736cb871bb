"""The Secrets that git lacks, or has without their data, because an operator makes them."""

from collections.abc import Iterable, Iterator

from krm.base.source import last_key
from krm.kyaml.nodes import dig, leaves
from krm.kyaml.scalars import text_of
from krm.model.cluster.keys import Key
from krm.model.resources.annotation_names import FILLED_BY_FLUX_OPERATOR
from krm.model.resources.resource import Resource

# For each kind: the field that has the Secret's name, if that is not the object's own.
SECRET_MAKERS = {
    "ExternalSecret": ("spec", "target", "name"),
    "ClusterExternalSecret": ("spec", "externalSecretSpec", "target", "name"),
    "SealedSecret": (),  # the controller ignores a name in the template
    "Certificate": ("spec", "secretName"),
    "OnePasswordItem": (),
    "VaultStaticSecret": ("spec", "destination", "name"),
}
# On a Secret or ConfigMap, these have kubernetes-replicator or Reflector copy another's data into it.
_COPIED_FROM = ("replicator.v1.mittwald.de/replicate-from", "reflector.v1.k8s.emberstack.com/reflects")
# On an object, these have Reflector, kubernetes-replicator or Config Syncer copy it into other namespaces.
_COPIED_TO = ("reflection-auto-enabled", "replicate-to", "kubed.appscode.com/sync")


def is_filled_in_the_cluster(resource: Resource) -> bool:
    # What the Flux Operator copies is there already, if the original is in sight.
    has_data = resource.body.get("data") or resource.body.get("stringData")
    marks = _COPIED_FROM if has_data else _COPIED_FROM + FILLED_BY_FLUX_OPERATOR
    return any(name in resource.annotations for name in marks)


def is_copied_elsewhere(resource: Resource) -> bool:
    """Return whether an object, or the Secret that it asks for, is copied into other namespaces."""
    text = repr([resource.annotations, resource.body.get("spec")])
    return any(mark in text for mark in _COPIED_TO)


def may_be_copied_to(resource: Resource, namespace: str) -> bool:
    """Return whether such a copy may reach a namespace. A pattern or a selector may match any."""
    parts = [resource.annotations, resource.body.get("spec")]
    marks = {last_key(path).rpartition("/")[2]: text_of(value) for path, value in leaves(parts)}
    if marks.get("reflection-auto-enabled", "").lower() == "true":
        names = marks.get("reflection-auto-namespaces") or marks.get("reflection-allowed-namespaces") or "*"
    else:
        names = marks.get("replicate-to", "*" * ("replicate-to-matching" in marks or "sync" in marks))
    listed = [each.strip() for each in names.split(",") if each.strip()]
    return any(each == namespace or not each.replace("-", "").isalnum() for each in listed)


def made_secrets(resources: Iterable[Resource]) -> Iterator[Key]:
    """Yield what these objects make. An empty namespace may be any. An ExternalSecret may make any kind."""
    for resource in resources:
        if (field := SECRET_MAKERS.get(resource.kind)) is not None:
            kind = text_of(dig(resource.body, "spec", "target", "manifest", "kind") or "Secret")
            name = (field and dig(resource.body, *field)) or dig(resource.body, "spec", "externalSecretName")
            namespace = "" if resource.kind.startswith("Cluster") else resource.namespace
            yield Key(kind, namespace, text_of(name or resource.name))
