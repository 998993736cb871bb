"""Where the objects of each kind come from, which decides what it means that git lacks one."""

SOURCES = ("GitRepository", "OCIRepository", "Bucket", "HelmRepository", "HelmChart", "ExternalArtifact")
FLUX_KINDS = {*SOURCES, "Kustomization", "HelmRelease", "ResourceSet", "Provider", "ImageRepository"}
DECLARED = FLUX_KINDS | {
    *("ImagePolicy", "SecretStore", "ClusterSecretStore", "Password", "Issuer", "ClusterIssuer", "Gateway"),
    *("Middleware", "ValidatingAdmissionPolicy"),
}
"""People write these kinds themselves. Charts and operators seldom make them."""
NAMED_AFTER_RELEASE = ("Service", "Deployment", "StatefulSet", "HTTPRoute")
"""Charts make these under the release's name."""

_OUTSIDE_GIT = ("Secret", "ServiceAccount", "Role", "ClusterRole", "PersistentVolume", "Namespace")


def is_outside_git(kind: str) -> bool:
    """Return whether objects of a kind come with a cluster or are made by hand."""
    return kind in _OUTSIDE_GIT or kind.endswith("Class")


def is_system_namespace(name: str) -> bool:
    return name in ("flux-system", "argocd") or name.startswith(("kube-", "openshift", "cattle-", "gke-"))
