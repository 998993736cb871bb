"""Small Flux and Argo CD repositories, checked and compared in this process."""

from contextlib import ExitStack

from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.entry_points import EntryPoint, open_walk
from krm.orchestrator.options import BuildOptions
from krm.review.applying.checking import check_applying
from krm.review.diff.changes import compare
from krm.review.diff.sides import Side
from tests.gitops.argocd.repositories import application, manifest, write
from tests.support.peers import require

SOURCE = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}


def in_namespace(body, namespace="shop", **annotations):
    metadata = {"namespace": namespace} | ({"annotations": annotations} if annotations else {})
    return body | {"metadata": body["metadata"] | metadata}


def annotated(body, annotations):
    return body | {"metadata": body["metadata"] | {"annotations": annotations}}


def kustomization(name, namespace="flux-system", **spec):
    spec = {"interval": "1h", "prune": True, "path": f"./{name}", "sourceRef": SOURCE} | spec
    return manifest(
        "Kustomization", name, "kustomize.toolkit.fluxcd.io/v1", {"namespace": namespace}, spec=spec
    )


def release(name="web", chart=(), **spec):
    if "chartRef" not in spec:
        spec["chart"] = {"spec": {"chart": "./chart", "sourceRef": SOURCE, **dict(chart)}}
    return manifest(
        "HelmRelease",
        name,
        "helm.toolkit.fluxcd.io/v2",
        {"namespace": "shop"},
        spec={"interval": "1h", **spec},
    )


def source(kind, name="charts", **spec):
    return manifest(
        kind, name, "source.toolkit.fluxcd.io/v1", {"namespace": "shop"}, spec={"interval": "1h", **spec}
    )


def flux(*kustomizations, **folders):
    """Return the files of a bootstrapped cluster. Without Kustomizations, each folder gets a plain one."""
    git = in_namespace(source("GitRepository", "flux-system", url="https://git.invalid/fleet"), "flux-system")
    return {
        "cluster/flux-system/gotk-sync.yaml": (git, kustomization("flux-system", path="./cluster")),
        "cluster/units.yaml": kustomizations or tuple(map(kustomization, folders)),
    } | {f"{name}/objects.yaml": tuple(objects) for name, objects in folders.items()}


def argocd(*declared, **folders):
    """Return the files of an app-of-apps. Without declarations, each folder gets an Application."""
    return {
        "root.yaml": application("root", "argocd", namespace="argocd"),
        "argocd/all.yaml": declared or tuple(application(name, name) for name in folders),
    } | {f"{name}/objects.yaml": tuple(objects) for name, objects in folders.items()}


def rendered(stack, folder, files, **options):
    root = str(write(folder, files).resolve())
    has_chart = any(path.endswith("Chart.yaml") for path in files)
    build = BuildOptions(enable_helm=has_chart and bool(require("helm")), remote_bases=False)
    repository = stack.enter_context(
        Repository(root, RepositoryOptions(build=build, keeps_unknown=True, **options))
    )
    if "root.yaml" in files:
        entry = EntryPoint("root.yaml", root, "units", files=(f"{root}/root.yaml",))
    else:
        entry = EntryPoint("cluster", f"{root}/cluster", "cluster", "flux")
    return open_walk(repository, entry).run()


def problems(folder, files, **options):
    """Return the warnings and errors of rendering and of applying."""
    with ExitStack() as stack:
        cluster = rendered(stack, folder, files, **options)
        return [each for each in cluster.unit_results + check_applying(cluster) if each.severity != "info"]


def codes(folder, files, **options):
    return [each.code for each in problems(folder, files, **options)]


def changes(folder, old, new):
    """Return the changes by the names of their objects."""
    with ExitStack() as stack:
        clusters = rendered(stack, folder / "a", old), rendered(stack, folder / "b", new)
        sides = [Side(each.units, each.objects) for each in clusters]
        return {raw.change.object.name: raw.change for raw in compare(*sides)}
