"""What an object needs in order to be accepted or to become ready, and what it provides to others."""

from collections.abc import Iterator
from functools import cache

from krm.base.source import Path
from krm.kyaml.nodes import dig
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import made_secrets
from krm.model.cluster.pods import POD_TEMPLATES
from krm.model.cluster.references import references_of
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd, is_crd

Need = tuple[Key, Path]
"""An object, and the field that asks for it."""

DEFINITION = "CustomResourceDefinition"
_FOR_ADMISSION = ("ServiceAccount", "PriorityClass")
_PROVIDED = (*_FOR_ADMISSION, "Namespace", "ConfigMap", "Secret", "PersistentVolumeClaim")
_READY_WITHOUT_PODS = ("CronJob", "PodTemplate")


@cache
def definition_key(group: str, kind: str = "") -> Key:
    """Return the key of a kind's CRD. Without a kind, it stands for all of the group."""
    return Key(DEFINITION, group, kind)


def provided_by(resource: Resource) -> Iterator[Key]:
    if is_crd(resource):
        crd = Crd(resource)
        yield definition_key(crd.group, crd.kind)
    elif resource.kind in _PROVIDED and resource.group in ("", "scheduling.k8s.io"):
        is_namespaced = resource.kind not in ("Namespace", "PriorityClass")
        if (resource.kind, resource.name) != ("ServiceAccount", "default"):  # every namespace has that
            yield Key(resource.kind, resource.namespace if is_namespaced else "", resource.name)
    elif resource.group:
        yield from made_secrets([resource])


def needs_to_be_accepted(resource: Resource) -> Iterator[Need]:
    """Yield what the API server asks for, besides the definition of the kind."""
    if resource.namespace and not resource.cluster_scoped:
        yield Key("Namespace", "", resource.namespace), ("metadata", "namespace")
    if (resource.group, resource.kind) == ("", "Pod"):
        yield from (each for each in needs_to_be_ready(resource) if each[0].kind in _FOR_ADMISSION)


def needs_to_be_ready(resource: Resource) -> Iterator[Need]:
    """Yield what the object's pods cannot start without."""
    if (resource.group, resource.kind) not in POD_TEMPLATES or resource.kind in _READY_WITHOUT_PODS:
        return
    if dig(resource.body, "spec", "replicas") == 0 or dig(resource.body, "spec", "suspend") is True:
        return
    for reference in references_of(resource):
        if not reference.is_optional and "imagePullSecrets" not in reference.field:
            yield reference.target, reference.field
