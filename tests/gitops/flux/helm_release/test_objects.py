"""What happens to a chart's objects on their way into the cluster."""

import hashlib

import pytest

from tests.gitops.flux.helm_release.releases import helm_release
from tests.gitops.flux.repositories import config_map, flux_object, manifest
from tests.support.charts import chart_files

DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}}
    spec: {containers: [{name: app, image: "nginx:1"}]}
"""
FLUX_LABELS = {"helm.toolkit.fluxcd.io/name": "web", "helm.toolkit.fluxcd.io/namespace": "apps"}


def hook(name, events, kind="Pod"):
    return manifest("v1", kind, name, metadata={"annotations": {"helm.sh/hook": events}})


def crd(kind="Bell", scope="Cluster"):
    spec = {
        "group": "example.com",
        "scope": scope,
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": "v1", "served": True, "storage": True}],
    }
    return manifest(
        "apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{kind.lower()}s.example.com", spec=spec
    )


def asking(*apis):
    lines = "".join(
        f'  {n}: "{{{{ $.Capabilities.APIVersions.Has "{api}" }}}}"\n'
        for n, api in zip("abcdef", apis, strict=False)
    )
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: asks}}\ndata:\n{lines}"


LONG = "n" * 50


@pytest.mark.parametrize(
    ("fields", "name", "namespace"),
    [
        ({}, "web", "apps"),
        ({"targetNamespace": "shop"}, "shop-web", "shop"),
        ({"targetNamespace": "shop", "releaseName": "own"}, "own", "shop"),
        (
            {"targetNamespace": LONG},
            f"{LONG[:40]}-{hashlib.sha256(f'{LONG}-web'.encode()).hexdigest()[:12]}",
            LONG,
        ),
    ],
)
def test_names_labels_and_the_default_namespace(fields, name, namespace, expand):
    assert expand(helm_release(**fields)).objects[f"ConfigMap/{name}"]["metadata"] == {
        "name": name,
        "namespace": namespace,
        "labels": FLUX_LABELS | {"app.kubernetes.io/managed-by": "Helm"},
        "annotations": {"meta.helm.sh/release-name": name, "meta.helm.sh/release-namespace": namespace},
    }


def test_post_renderers_run_in_order_before_the_namespace_and_common_metadata(expand):
    scale = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {replicas: 2}}"
    label = "- {op: add, path: /metadata/labels, value: {team: patched, tier: web}}"
    first = {"patches": [{"patch": scale}], "images": [{"name": "nginx", "newName": "mirror/nginx"}]}
    second = {
        "patches": [{"patch": label, "target": {"kind": "Deployment"}}],
        "images": [{"name": "mirror/nginx", "newTag": "2"}],
    }
    release = helm_release(
        postRenderers=[{"kustomize": first}, {"kustomize": second}],
        commonMetadata={"labels": {"team": "common"}},
    )
    done = expand(release, chart_files(app=DEPLOYMENT))
    app = done.objects["Deployment/app"]
    assert (app["spec"]["replicas"], app["spec"]["template"]["spec"]["containers"][0]["image"]) == (
        2,
        "mirror/nginx:2",
    )
    assert app["metadata"]["labels"].items() >= {"team": "common", "tier": "web"}.items()
    assert app["spec"]["template"]["metadata"]["labels"] == {"app": "app"}
    assert done.codes == ["entry-undone"]  # commonMetadata overwrites the patch's team


def test_the_post_renderers_of_the_beta_versions(expand):
    older = {
        "patchesStrategicMerge": [
            {
                "apiVersion": "apps/v1",
                "kind": "Deployment",
                "metadata": {"name": "app"},
                "spec": {"replicas": 2},
            }
        ],
        "patchesJson6902": [
            {"target": {"name": "app"}, "patch": [{"op": "add", "path": "/spec/paused", "value": True}]}
        ],
    }
    app = expand(helm_release(postRenderers=[{"kustomize": older}]), chart_files(app=DEPLOYMENT)).objects[
        "Deployment/app"
    ]
    assert (app["spec"]["replicas"], app["spec"]["paused"]) == (2, True)


def test_a_post_renderer_that_matches_nothing_is_reported_at_its_line(expand):
    done = expand(
        helm_release(postRenderers=[{"kustomize": {"images": [{"name": "ngnix", "newTag": "2"}]}}]),
        chart_files(app=DEPLOYMENT),
    )
    assert done.codes == ["image-unmatched"]
    assert done.reported[0].at.path[:2] == ("spec", "postRenderers")


def test_hooks_are_included_and_tests_are_not(expand):
    chart = chart_files(
        a=hook("before", "pre-install,pre-upgrade") + hook("probe", "test") + hook("last", "pre-delete"),
        b=hook("same", "pre-install", "ConfigMap") + config_map("same", "apps", wins="yes"),
        c="apiVersion: v1\nkind: Pod\n"
        "metadata: {generateName: job-, annotations: {helm.sh/hook: post-upgrade}}\n",
    )
    done = expand(helm_release(uninstall={"disableHooks": True}), chart)
    assert sorted(done.objects) == ["ConfigMap/same", "Pod/before", "Pod/job-xxxxx"]
    assert done.objects["ConfigMap/same"]["data"] == {"wins": "yes"}
    assert done.objects["Pod/before"]["metadata"]["labels"] == FLUX_LABELS
    assert (
        "labels"
        not in expand(helm_release(postRenderStrategy="nohooks"), chart).objects["Pod/before"]["metadata"]
    )


def test_an_object_printed_twice_fails_the_release(expand):
    done = expand(helm_release(), chart_files(a=config_map("x"), b=config_map("x", "apps")))
    assert done.errors == ["resource-duplicate"]
    assert "echo/templates/a.yaml and from echo/templates/b.yaml" in done.text


def test_crds_get_only_the_labels_of_flux_and_decide_scope(expand):
    chart = chart_files(
        more={"crds/all.yaml": crd() + config_map("stray")},
        bell=manifest("example.com/v1", "Bell", "b") + manifest("v1", "Namespace", "n", "dropped"),
    )
    done = expand(helm_release(commonMetadata={"labels": {"a": "b"}}), chart)
    assert done.objects["CustomResourceDefinition/bells.example.com"]["metadata"] == {
        "name": "bells.example.com",
        "labels": FLUX_LABELS,
    }
    assert [key for key, body in done.objects.items() if "namespace" in body["metadata"]] == []
    assert sorted(expand(helm_release(install={"crds": "Skip"}), chart).objects) == ["Bell/b", "Namespace/n"]


def test_the_crds_of_one_chart_serve_another(expand):
    user = chart_files(
        "user",
        asks=asking("example.com/v1/Bell", "example.com/v2"),
        bell=manifest("example.com/v1", "Bell", "b"),
    )
    files = {f"charts/user/{path}": text for path, text in user.items()}
    done = expand(helm_release("a", path="charts/user") + helm_release(), chart_files(crd=crd()), files)
    assert done.objects["ConfigMap/asks"]["data"] == {"a": "true", "b": "false"}
    assert "namespace" not in done.objects["Bell/b"]["metadata"]


def test_capabilities_follow_the_version_the_given_crds_and_the_charts_own(expand, tmp_path):
    apis = (
        "policy/v1beta1",
        "apps/v1/Deployment",
        "resource.k8s.io/v1",
        "example.com/v1/Bell",
        "example.com/v1/Horn",
    )
    text = asking(*apis) + "  version: {{ .Capabilities.KubeVersion.Version }}\n"
    chart = chart_files(asks=text, more={"crds/bell.yaml": crd()})
    newest = expand(helm_release(), chart, {"horn.yaml": crd("Horn")}, crds=[str(tmp_path / "horn.yaml")])
    assert list(newest.objects["ConfigMap/asks"]["data"].values()) == [
        "false",
        "true",
        "true",
        "true",
        "true",
        "v1.37.0",
    ]
    older = expand(helm_release(), chart, kube_version="1.31")
    assert list(older.objects["ConfigMap/asks"]["data"].values()) == [
        "false",
        "true",
        "false",
        "true",
        "false",
        "v1.31.0",
    ]


def test_a_chart_that_makes_a_crd_only_if_it_is_absent_settles(expand):
    template = f'{{{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}}}\n{crd()}{{{{ end }}}}'
    assert list(expand(helm_release(), chart_files(crd=template)).objects) == [
        "CustomResourceDefinition/bells.example.com"
    ]


def test_a_namespace_is_created_once_and_only_if_nothing_else_does(expand):
    two = "".join(
        helm_release(name, targetNamespace="shop", install={"createNamespace": True}) for name in "ab"
    )
    namespaces = [each.body for each in expand(two).resources if each.kind == "Namespace"]
    assert [each["metadata"] for each in namespaces] == [{"name": "shop", "labels": {"name": "shop"}}]
    assert "Namespace/shop" not in expand(two + manifest("v1", "Namespace", "shop")).objects


def test_a_flux_object_in_a_chart_is_followed(expand):
    done = expand(
        helm_release(), chart_files(ks=flux_object("inner")), {"inner/a.yaml": config_map("deep", "apps")}
    )
    assert "deep" in done.names


def test_without_the_flag_helm_does_not_run(expand, helm_runs):
    assert (expand(helm_release(), enable_helm=False).names, helm_runs()) == (["web"], [])


def test_a_key_printed_twice_is_reported(expand):
    done = expand(helm_release(), chart_files(app=DEPLOYMENT.replace("labels: {", "labels: {app: first, ")))
    assert done.codes == ["helm-release-refused"] and 'the key "app" twice in Deployment' in done.text
