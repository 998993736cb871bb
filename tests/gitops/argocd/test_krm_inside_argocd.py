"""A real repo server runs krm: as its `kustomize`, and as the plugin of examples/argocd-plugin."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.gitops.argocd.repositories import application, commit, deployment, manifest
from tests.support.argocd import Refusal, running_argocd
from tests.support.peers import ROOT

FILES = {
    "web/kustomization.yaml": "# ours\nresources: [all.yaml]\nimages: [{name: web, newTag: own}]\n",
    "web/all.yaml": (deployment("web"), manifest("Service", "web", spec={"ports": [{"port": 80}]})),
    "paused/kustomization.yaml": "kind: Component\nlabels: [{pairs: {paused: 'true'}}]\n",
    "typo/Kustomization": "resources: [../web]\nimages: [{name: wbe, newTag: '2'}]\n",
    "invalid/kustomization.yml": "resources: [../web]\nnamespace: Not_A_Name\n",
    "scoped/kustomization.yaml": "resources: [issuer.yaml]\nnamespace: shop\n",
    "scoped/issuer.yaml": manifest("ClusterIssuer", "acme", "cert-manager.io/v1"),
    "plain/a.yaml": manifest("ConfigMap", "a"),
    "plain/below/kustomization.yaml": "resources: []\n",
    "charted/kustomization.yaml": "helmCharts: [{name: probe, releaseName: probe}]\n",
    "charted/charts/probe/Chart.yaml": {"apiVersion": "v2", "name": "probe", "version": "1.0.0"},
    "charted/charts/probe/values.yaml": {},
    "charted/charts/probe/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: probe}\n"
    "data: {minor: '{{ .Capabilities.KubeVersion.Minor }}',"
    """ has: '{{ .Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application" }}'}\n""",
}
OVERRIDES = {
    "namePrefix": "p-",
    "nameSuffix": "-s",
    "namespace": "set",
    "images": ["web=mirror/web:2"],
    "replicas": [{"name": "web", "count": 3}],
    "commonLabels": {"team": "a", "app-name": "$ARGOCD_APP_NAME"},
    "commonAnnotations": {"note": "a: b, c"},
    "patches": [{"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/paused, value: true}"}],
    "components": ["../paused"],
}


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    root = commit(tmp_path_factory.mktemp("inside"), FILES)
    return lambda path, **source: application("inside", path, url=f"file://{root}", **source)


@pytest.fixture(scope="module")
def with_krm(argocd, tmp_path_factory):
    """A second Argo CD, whose `kustomize` is a link to krm."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("kustomize", "krm"):
        (folder / name).symlink_to(Path(sys.executable).with_name("krm"))
    with running_argocd(argocd.api_server, first_on_path=[folder]) as server:
        assert shutil.which("kustomize", path=server.environment["PATH"]) == str(folder / "kustomize")
        yield server


@pytest.mark.parametrize("more", [{}, {"labelWithoutSelector": True, "labelIncludeTemplates": True}])
def test_the_repo_server_renders_overrides_through_a_link(argocd, with_krm, app, more):
    overridden = app("web", kustomize=OVERRIDES | more)
    objects = with_krm.render(overridden)
    assert objects == argocd.render(overridden)
    assert [each["metadata"]["name"] for each in objects] == ["p-web-s"] * 2


class TestPlugin:
    @pytest.fixture(scope="class")
    @classmethod
    def render(cls, with_krm, app):
        def rendered(path, **parameters):
            listed = [
                {"name": name, "array" if type(value) is list else "string": value}
                for name, value in parameters.items()
            ]
            return with_krm.render(app(path, **({"plugin": {"parameters": listed}} if listed else {})))

        with with_krm.with_plugin(ROOT / "examples/argocd-plugin"):
            yield rendered

    @pytest.mark.parametrize("path", ["web", "typo", "invalid", "plain"])
    def test_it_discovers_only_kustomizations(self, render, with_krm, app, path):
        source = {"appName": "inside", "appProject": "default", "source": app(path)["spec"]["source"]}
        details = with_krm.details(source)
        assert details["type"] == ("Directory" if path == "plain" else "Plugin")
        announced = [each["name"] for each in details.get("plugin", {}).get("parametersAnnouncement", [])]
        assert announced == ["strict", "validate", "compat", "silence"] * (path != "plain")

    def test_strict_and_silence(self, render):
        assert len(render("typo")) == 2
        with pytest.raises(Refusal, match="image-unmatched"):
            render("typo", strict="true", silence=["patch-unmatched"])
        assert len(render("typo", strict="true", silence=["patch-unmatched", "image-unmatched"])) == 2

    def test_validate(self, render):
        assert len(render("web", validate="true")) == 2
        with pytest.raises(Refusal, match="Not_A_Name"):
            render("invalid", validate="true")

    def test_compat(self, render):
        assert "namespace" not in render("scoped")[0]["metadata"]
        assert render("scoped", compat="true")[0]["metadata"]["namespace"] == "shop"

    def test_a_chart_sees_the_cluster(self, render, argocd):
        assert render("charted")[0]["data"] == {
            "minor": argocd.api_server.get("/version")["minor"],
            "has": "true",
        }
