"""Healthy objects and repositories, and `krm check` in this process."""

from contextlib import chdir

from krm.gitops.core.options import RepositoryOptions
from krm.model.items.findings import Policy, by_cause
from krm.orchestrator.options import BuildOptions
from krm.review.check.checking import check
from tests.review import repositories
from tests.review.repositories import flux_kustomization, manifest

URL = "https://git.invalid/acme/fleet"
DEPLOYMENT = (
    repositories.DEPLOYMENT + "    metadata: {labels: {app: web}}\n  selector: {matchLabels: {app: web}}\n"
)
NAMESPACED_DEPLOYMENT = DEPLOYMENT.replace("  name: web\n", "  name: web\n  namespace: default\n", 1)


def documents(*texts):
    return "".join(f"---\n{text}" for text in texts)


def source(name, kind="GitRepository", namespace="flux-system", **spec):
    url = f"{'oci' if kind == 'OCIRepository' else 'https'}://git.invalid/acme/{name}"
    spec = {"interval": "5m", "url": url} | spec
    return manifest(kind, name, "source.toolkit.fluxcd.io/v1", namespace, spec=spec)


def release(name, namespace="default", **spec):
    spec = {"interval": "10m", "chartRef": {"kind": "OCIRepository", "name": name}} | spec
    return manifest("HelmRelease", name, "helm.toolkit.fluxcd.io/v2", namespace, spec=spec)


def application(name, path):
    source = {"repoURL": URL, "path": path, "targetRevision": "HEAD"}
    destination = {"server": "https://kubernetes.default.svc", "namespace": "default"}
    spec = {"project": "default", "source": source, "destination": destination}
    return manifest("Application", name, "argoproj.io/v1alpha1", "argocd", spec=spec)


def config_map(name, namespace="default", **data):
    return manifest("ConfigMap", name, namespace=namespace, data=data)


def bootstrapped(cluster="clusters/prod", **spec):
    sync = documents(source("flux-system", **spec), flux_kustomization("flux-system", f"./{cluster}"))
    return {".git/HEAD": "", f"{cluster}/flux-system/gotk-sync.yaml": sync}


def report(root, *paths, with_notes=False, is_strict=False, **options):
    options = RepositoryOptions(build=BuildOptions(remote_bases=False), keeps_unknown=True, **options)
    with chdir(root):
        return check(
            paths or ["."], options, lambda done, total: None, Policy(with_notes, is_strict=is_strict)
        )


def findings(root, *paths, **options):
    return [each for each in by_cause(report(root, *paths, **options).findings) if each.severity != "info"]


def problems(root, *paths, **options):
    """The code and the file of each error and warning."""
    return [(each.code, each.position and each.position.file) for each in findings(root, *paths, **options)]
