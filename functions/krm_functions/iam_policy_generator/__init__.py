"""Generate a ServiceAccount that is bound to a Google service account, for GKE's Workload Identity."""

from typing import Literal

from krm.sdk import Config, Model, Resource, ResourceList, add_generated, function


class KubernetesService(Model):
    name: str
    namespace: str = ""


class ServiceAccount(Model):
    name: str = ""
    project_id: str = ""


class IAMPolicyGenerator(Config):
    """Generate an annotated ServiceAccount."""

    cloud: Literal["gke"]
    kubernetes_service: KubernetesService
    """The Kubernetes ServiceAccount to generate."""
    service_account: ServiceAccount
    """The cloud's service account."""


@function("iam-policy-generator", IAMPolicyGenerator, idempotent=True, generator=True, copies=False)
def run(items: ResourceList, config: IAMPolicyGenerator) -> None:
    account, service = config.service_account, config.kubernetes_service
    if not (account.name and account.project_id):  # kustomize goes on
        message = "serviceAccount needs name and projectId, or the address is not one of an account"
        items.warn("field-missing", message, at=account.at)
    address = f"{account.name}@{account.project_id}.iam.gserviceaccount.com"
    metadata = {"name": service.name, "annotations": {"iam.gke.io/gcp-service-account": address}}
    if service.namespace:
        metadata["namespace"] = service.namespace
    body = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}
    add_generated(items, Resource(body, config.at))
