"""Find resources that were renamed or moved although something outside the build needs their old name."""

from collections.abc import Collection, Iterator
from functools import cache

from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.resources.resource import Resource

# By kind and name: who looks it up.
_LOOKED_UP_BY = {
    ("ServiceAccount", "default"): "pods without a serviceAccountName use",
    ("ConfigMap", "aws-auth"): "EKS reads",
    ("ConfigMap", "coredns-custom"): "CoreDNS reads",
    ("ConfigMap", "cluster-monitoring-config"): "OpenShift reads",
    ("ConfigMap", "user-workload-monitoring-config"): "OpenShift reads",
    ("ConfigMap", "argocd-cm"): "Argo CD reads",
    ("ConfigMap", "argocd-rbac-cm"): "Argo CD reads",
    ("Secret", "argocd-secret"): "Argo CD reads",
}
_KINDS = frozenset(("ConfigMap", "CSIDriver", "SealedSecret", "Secret", "ServiceAccount"))
_KEEP_THE_NAME = "keep it out of the layer that renames; for a generator, set disableNameSuffixHash"
_SEALED_SCOPE = "sealedsecrets.bitnami.com/"


def broken_by_renames(resources: Collection[Resource]) -> Iterator[tuple[Resource, str, str]]:
    """Yield each such resource, with the problem and its fix."""
    is_default_unused = cache(lambda: _all_pods_name_an_account(resources))
    for resource in resources:
        if not resource.previous or (resource.kind not in _KINDS and resource.original.name != "cluster"):
            continue
        if resource.is_local_config:
            continue
        old = resource.original.name
        if resource.kind == "SealedSecret":
            if sealed_for := _sealed_for(resource):
                problem = f"{resource} was sealed for {sealed_for}, and can be decrypted only there"
                yield resource, problem, "seal it for its final name and namespace, or with a wider scope"
        elif old != resource.name and old in resource.name and (reader := _reader(resource, old)):
            if old == "default" and is_default_unused():
                continue
            yield resource, f'{resource} has lost its name: {reader} only "{old}"', _KEEP_THE_NAME


def _all_pods_name_an_account(resources: Collection[Resource]) -> bool:
    pods = [pod for each in resources if type(pod := dig(each.body, "spec", "template", "spec")) is dict]
    return bool(pods) and all(pod.get("serviceAccountName") for pod in pods)


def _reader(resource: Resource, name: str) -> str:
    if resource.kind == "CSIDriver":
        return "the driver registers as"
    if name == "cluster" and resource.group in ("config.openshift.io", "operator.openshift.io"):
        return "OpenShift reads"
    return _LOOKED_UP_BY.get((resource.kind, name), "")


def _sealed_for(secret: Resource) -> str:
    """Return the part of its id that kubeseal was given, if the secret no longer has it."""
    scopes = [key for key, text in secret.annotations.items() if text == "true"]
    if _SEALED_SCOPE + "cluster-wide" in scopes:
        return ""
    written = dig(secret.body, "spec", "template", "metadata")
    namespace = text_of(dig(written, "namespace") or secret.original.namespace)
    if namespace not in ("default", secret.effective_namespace):
        return f'the namespace "{namespace}"'
    name = text_of(dig(written, "name") or secret.original.name)
    return (
        f'the name "{name}"' if name != secret.name and _SEALED_SCOPE + "namespace-wide" not in scopes else ""
    )
