"""Small clusters with HelmReleases."""

import json

from tests.gitops.flux.repositories import Rendered, flux_object, manifest
from tests.support.charts import below, chart_files
from tests.support.peers import require

OWN = {"kind": "GitRepository", "name": "flux-system", "namespace": "flux-system"}


def helm_release(name="web", namespace="apps", path="./charts/echo", chart_spec=None, **spec):
    if "chartRef" not in spec:
        spec["chart"] = {"spec": {"chart": path, "sourceRef": OWN, **(chart_spec or {})}}
    return manifest(
        "helm.toolkit.fluxcd.io/v2", "HelmRelease", name, namespace, spec={"interval": "1h", **spec}
    )


def source(kind, name="charts", namespace="apps", **spec):
    return manifest("source.toolkit.fluxcd.io/v1", kind, name, namespace, spec={"interval": "1h", **spec})


def from_repository(url, chart="echo", version="1.0.0", name="web", source_spec=None, **spec):
    reference = {"kind": "HelmRepository", "name": name}
    release = helm_release(name, path=chart, chart_spec={"version": version, "sourceRef": reference}, **spec)
    return source("HelmRepository", name, url=url, **(source_spec or {})) + release


def from_oci_repository(url, ref, name="web", source_spec=None, **spec):
    release = helm_release(name, chartRef={"kind": "OCIRepository", "name": name}, **spec)
    return source("OCIRepository", name, url=url, ref=ref, insecure=True, **(source_spec or {})) + release


def cluster_files(objects, chart=None, **kustomization):
    """Return a repository whose one Flux Kustomization applies `objects`, with a chart in charts/echo."""
    files = {"cluster/ks.yaml": flux_object(**kustomization), "app/objects.yaml": objects}
    return files | below("charts/echo", chart or chart_files())


class Expanded(Rendered):
    def __init__(self, root, **options):
        require("helm")
        super().__init__(root, "cluster/ks.yaml", **{"enable_helm": True, "recursive": True, **options})
        self.releases = {each.key.name: each for each in self.cluster.units if each.key.kind == "HelmRelease"}
        self.objects = {
            f"{r.kind}/{r.name}": r.body for each in self.releases.values() for r in each.resources or ()
        }

    def echoed(self, name="web"):
        data = self.objects[f"ConfigMap/{name}"]["data"]
        return data["chart"], json.loads(data["values"])
