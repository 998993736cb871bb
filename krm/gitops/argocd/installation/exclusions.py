"""The kinds that Argo CD does not see: `resource.exclusions` and `resource.inclusions` of `argocd-cm`."""

from functools import lru_cache

from krm.base.globs import directory_glob
from krm.gitops.argocd.installation.settings import EXCLUSIONS, INCLUSIONS, Settings, parsed_entry
from krm.kyaml.nodes import Map, maps_at

_ALWAYS = """
- {apiGroups: [events.k8s.io, metrics.k8s.io]}
- {apiGroups: [""], kinds: [Event]}
- {apiGroups: [coordination.k8s.io], kinds: [Lease]}
"""
# Of the kinds that Argo CD's manifests and chart have excluded since 3.0, those that a repository may hold.
_STOCK = """
- {apiGroups: ["", discovery.k8s.io], kinds: [Endpoints, EndpointSlice]}
- {apiGroups: [certificates.k8s.io], kinds: [CertificateSigningRequest]}
- {apiGroups: [cert-manager.io], kinds: [CertificateRequest]}
- {apiGroups: [cilium.io], kinds: [CiliumIdentity, CiliumEndpoint, CiliumEndpointSlice]}
- {apiGroups: [kyverno.io, wgpolicyk8s.io], kinds: [PolicyReport, ClusterPolicyReport, UpdateRequest]}
"""


def why_excluded(settings: Settings, group: str, kind: str, server: str) -> str:
    """Return the reason, or nothing. `server` is the URL of the destination, if that is known."""
    entries = settings.entries
    exclusions = _STOCK if settings.has_stock_exclusions else entries.get(EXCLUSIONS, "")
    return _why_excluded(exclusions, entries.get(INCLUSIONS, ""), group, kind, server)


@lru_cache(maxsize=4096)
def _why_excluded(exclusions: str, inclusions: str, group: str, kind: str, server: str) -> str:
    def rules(text: str) -> list[Map]:
        return [each for each in maps_at(parsed_entry(text)) if _matches(each, "clusters", server)]

    def lists_kind(text: str) -> bool:
        return any(
            _matches(each, "kinds", kind) and _matches(each, "apiGroups", group) for each in rules(text)
        )

    if lists_kind(_ALWAYS):
        return f"Argo CD always excludes the kind {kind}"
    if lists_kind(exclusions):
        which = "the default resource.exclusions of Argo CD 3" if exclusions is _STOCK else EXCLUSIONS
        return f"the kind {kind} is in {which}"
    is_certain = server or all(_matches(each, "clusters", "") for each in maps_at(parsed_entry(inclusions)))
    if is_certain and rules(inclusions) and not lists_kind(inclusions):
        return f"the kind {kind} is not in {INCLUSIONS}"
    return ""


def _matches(rule: Map, field: str, text: str) -> bool:
    patterns = rule.get(field)
    if type(patterns) is not list or not patterns or "*" in patterns or text in patterns:
        return True
    return field != "kinds" and any("*" in str(each) and directory_glob(str(each))(text) for each in patterns)
