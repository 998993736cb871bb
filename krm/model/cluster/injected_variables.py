"""What gives Flux Kustomizations their variables at admission, so that git does not show them."""

import re

from krm.model.resources.resource import Resource

_RULES = (
    *("MutatingWebhookConfiguration", "MutatingAdmissionPolicy"),
    *("MutatingPolicy", "ClusterPolicy", "Policy"),  # Kyverno's
)
INJECTOR_KINDS = ("HelmRelease", *_RULES)
_WEBHOOK_CHART = re.compile(r"kustomiz.*mutat|mutat.*kustomiz")


def may_inject_variables(resource: Resource) -> bool:
    """Return whether an object of the `INJECTOR_KINDS` may add to the `postBuild` of Kustomizations."""
    if resource.kind == "HelmRelease":
        return bool(_WEBHOOK_CHART.search(resource.name))
    if resource.kind == "MutatingWebhookConfiguration":
        return "kustomize.toolkit.fluxcd.io" in repr(resource.body.get("webhooks"))
    rules = repr(resource.body.get("spec"))
    return "postBuild" in rules and "'mutat" in rules
