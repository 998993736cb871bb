"""Warn of objects that the controller builds, but then cannot apply."""

from krm.kyaml.nodes import dig
from krm.model.items.resource_list import ResourceList
from krm.model.resources.resource import Resource

_DECRYPT = "kustomize.toolkit.fluxcd.io/decrypt"

SET_A_NAMESPACE = "set metadata.namespace, `namespace:` in the kustomization, or spec.targetNamespace"


def report_unappliable(items: ResourceList, kustomization: Resource) -> None:
    if kustomization.at.source is None:  # the Kustomization is assumed, so its spec is not known
        return
    spec = kustomization.body["spec"]
    if not spec.get("kubeConfig"):  # a kubeconfig may name a default namespace
        report_missing_namespaces(items, kustomization, SET_A_NAMESPACE)
    secrets = (each for each in items if each.kind == "Secret" and dig(each.body, "sops", "mac"))
    encrypted = [each for each in secrets if each.annotations.get(_DECRYPT, "").lower() != "disabled"]
    for secret in () if spec.get("decryption") else encrypted:
        message = f"{secret} has been encrypted with SOPS, and nothing decrypts it"
        help = "add spec.decryption with provider: sops, and a secretRef unless the controller has the key"
        at, cause = kustomization.at.child("spec"), str(kustomization)
        items.warn("flux-decryption-missing", message, at=at, help=help, resource=secret, cause=cause)


def report_missing_namespaces(items: ResourceList, declaration: Resource, help: str) -> None:
    for resource in items:
        if _lacks_namespace(items, resource):
            message = f"{resource} has no namespace, so Flux cannot apply the {declaration.kind}"
            items.warn(
                "flux-namespace-missing", message, help=help, resource=resource, cause=str(declaration)
            )


def _lacks_namespace(items: ResourceList, resource: Resource) -> bool:
    if resource.namespace or "namespace" in resource.body["metadata"]:
        return False
    is_cluster_scoped = items.schema.known_scope(resource.group, resource.version, resource.kind)
    is_flux_object = resource.group.endswith(".toolkit.fluxcd.io")
    return is_cluster_scoped is False or is_flux_object
