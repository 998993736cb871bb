"""Warn of objects that the controller builds, but then cannot apply."""

from krm.kyaml.nodes import dig
from krm.model.items.resource_list import ResourceList
from krm.model.resources.resource import Resource

_DECRYPT = "kustomize.toolkit.fluxcd.io/decrypt"


def report_unappliable(items: ResourceList, kustomization: Resource) -> None:
    if kustomization.at.source is None:  # the Kustomization is assumed, so its spec is not known
        return
    spec = kustomization.body["spec"]
    if not spec.get("kubeConfig"):  # a kubeconfig may name a default namespace
        help = "set metadata.namespace, `namespace:` in the kustomization, or spec.targetNamespace"
        report_missing_namespaces(items, kustomization, help)
    secrets = (each for each in items if each.kind == "Secret" and dig(each.body, "sops", "mac"))
    encrypted = [each for each in secrets if each.annotations.get(_DECRYPT, "").lower() != "disabled"]
    if encrypted and not spec.get("decryption"):
        message = f"{encrypted[0]}{_and_more(encrypted)} been encrypted with SOPS, and nothing decrypts it"
        help = "add spec.decryption, unless the controller decrypts for all with --sops-age-secret"
        at = kustomization.at.child("spec")
        items.warn("flux-decryption-missing", message, at=at, help=help, resource=encrypted[0])


def report_missing_namespaces(items: ResourceList, declaration: Resource, help: str) -> None:
    if found := [each for each in items if _lacks_namespace(items, each)]:
        message = f"{found[0]}{_and_more(found)} no namespace, so Flux cannot apply the {declaration.kind}"
        items.warn("flux-namespace-missing", message, help=help, resource=found[0])


def _lacks_namespace(items: ResourceList, resource: Resource) -> bool:
    if resource.namespace or "namespace" in resource.body["metadata"]:
        return False
    is_cluster_scoped = items.schema.known_scope(resource.group, resource.version, resource.kind)
    is_flux_object = resource.group.endswith(".toolkit.fluxcd.io")
    return is_cluster_scoped is False or is_flux_object


def _and_more(resources: list[Resource]) -> str:
    return f" and {len(resources) - 1} more have" if len(resources) > 1 else " has"
