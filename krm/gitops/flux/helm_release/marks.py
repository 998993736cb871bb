"""The labels and annotations by which Helm and Flux tell the objects of a release apart."""

from krm.gitops.flux.helm_release.spec import GROUP
from krm.kyaml.nodes import dig
from krm.model.resources.resource import Resource

OWNER_LABELS = (f"{GROUP}/name", f"{GROUP}/namespace")
HELM_OWNER_KEYS = ("meta.helm.sh/release-name", "meta.helm.sh/release-namespace")
MANAGED_BY = "app.kubernetes.io/managed-by"
RESOURCE_POLICY = "helm.sh/resource-policy"
# On a Namespace that `install.createNamespace` makes: the key of the release. It is never printed.
CREATED_FOR = "krm/created-for"


def hook_events(resource: Resource) -> list[str]:
    """Return the events for which the object is a hook, such as `pre-install`."""
    events = dig(resource.body, "metadata", "annotations", "helm.sh/hook")
    return str(events).lower().replace(",", " ").split() if events else []
