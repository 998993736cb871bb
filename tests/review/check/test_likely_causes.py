"""Guesses and help that depend on a detail of the repository, each beside the case that lacks it."""

import json

import pytest

from krm.api import render
from tests.review.check.samples import application, bootstrapped, config_map, documents, report, source
from tests.review.check.test_evidence import CLUSTER, LARGE, web
from tests.review.repositories import flux_kustomization, manifest

SYNC = "clusters/prod/flux-system/gotk-sync.yaml"


def changed(text, **metadata):
    body = json.loads(text)
    return json.dumps(body | {"metadata": body["metadata"] | metadata}) + "\n"


def with_code(code, root):
    return [each for each in report(root, with_notes=True, is_strict=True).findings if each.code == code]


@pytest.mark.parametrize(
    ("folder", "expected"), [("examples", ["in-cluster"]), ("secrets", ["edge", "in-cluster"])]
)
def test_a_cluster_secret_among_examples_generates_no_application(project, krm, folder, expected):
    template = json.loads(application("{{name}}", "app"))
    template["spec"]["destination"]["server"] = "{{server}}"
    spec = {
        "generators": [{"clusters": {}}],
        "template": {"metadata": {"name": "on-{{name}}"}, "spec": template["spec"]},
    }
    data = {"name": "edge", "server": "https://edge.invalid"}
    secret = manifest("Secret", "edge", namespace="argocd", stringData=data)
    project(
        {
            "argocd/set.yaml": manifest("ApplicationSet", "all", "argoproj.io/v1alpha1", "argocd", spec=spec),
            "app/map.yaml": config_map("web"),
            f"{folder}/edge.yaml": changed(secret, labels={"argocd.argoproj.io/secret-type": "cluster"}),
        }
    )
    listed = krm("list", "argocd").stdout
    assert [name for name in ("edge", "in-cluster") if f"on-{name}" in listed] == expected


@pytest.mark.parametrize(
    ("namespace", "owner"),
    [
        ("team-a", "team-a_web"),
        ("cargo-team", "cargo-team_web"),
        ("argo-workflows", "argo-workflows_web"),
        ("team-argocd", "web"),
        ("argo-system", "web"),
        ("openshift-gitops", "web"),
    ],
)
def test_only_a_namespace_named_like_argo_cd_has_one_of_its_own(project, namespace, owner):
    """Argo CD puts the namespace before the name of an Application that lies outside its own."""
    root = project(
        {
            "root.yaml": application("root", "apps"),
            "apps/web.yaml": changed(application("web", "web"), namespace=namespace),
            "web/map.yaml": config_map("web"),
        }
    )
    (cluster,) = render(root).clusters
    (unit,) = (each for each in cluster.units if each.name.endswith("/web"))
    mark = unit.resources[0]["metadata"]["annotations"]["argocd.argoproj.io/tracking-id"]
    assert mark.partition(":")[0] == owner


def test_a_kustomization_that_patches_its_own_patches_is_told_so(project):
    def sync(target):
        patch = json.dumps([{"op": "copy", "from": "/spec/patches/0", "path": "/spec/patches/-"}])
        patches = [{"patch": patch, "target": {"kind": "Kustomization", "name": target}}]
        root = flux_kustomization("flux-system", "./clusters/prod", patches=patches)
        return {".git/HEAD": "", SYNC: documents(source("flux-system"), root)}

    (found,) = with_code("flux-variables-unstable", project(sync("flux-system")))
    assert found.help == "it deploys itself, and its patches rewrite its patches; take it out of their target"
    assert with_code("flux-variables-unstable", project(sync("other"))) == []


def test_a_variable_that_grows_is_not_blamed_on_patches(project):
    post_build = {"substitute": {"A": "more-${A}"}}
    root = flux_kustomization("flux-system", "./clusters/prod", postBuild=post_build)
    files = {".git/HEAD": "", SYNC: documents(source("flux-system"), root)}
    (found,) = with_code("flux-variables-unstable", project(files))
    assert found.help.startswith("a variable is defined through itself")


@pytest.mark.parametrize(
    ("path", "name", "help"),
    [
        ("./clusters/prod/apps", "Kustomization flux-system/apps", "its path holds its own manifest"),
        ("./clusters/prod/maps", "ConfigMap default/web", "each overwrites the other's version"),
    ],
)
def test_a_kustomization_that_owns_itself_is_told_to_change_its_path(project, path, name, help):
    files = {
        "clusters/prod/apps/sync.yaml": flux_kustomization("apps", path),
        "clusters/prod/maps/web.yaml": config_map("web"),
    }
    (found,) = with_code("flux-owned-twice", project(bootstrapped() | files))
    assert found.message.startswith(f"{name} is owned by both") and found.help.startswith(help)


@pytest.mark.parametrize(
    ("field", "expected"),
    [({"comand": None}, ("info", True)), ({"comand": ["sh"]}, ("error", False))],
)
def test_an_empty_field_that_flux_drops_is_only_a_suspicion(project, field, expected):
    root = project(CLUSTER | LARGE | {"apps/web.yaml": web(**field)})
    (found,) = (each for each in report(root, with_notes=True).findings if each.code == "invalid-field")
    assert (found.severity, found.is_suspicion) == expected


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("Opaque", ['did you mean "login"?']), ("kubernetes.io/service-account-token", [])],
)
def test_the_token_of_a_service_account_is_no_near_miss(project, kind, expected):
    secret = manifest("Secret", "login", namespace="default", type=kind)
    secret = changed(secret, annotations={"kubernetes.io/service-account.name": "default"})
    root = project(CLUSTER | {"apps/web.yaml": web("logni"), "apps/login.yaml": secret})
    found = report(root, with_notes=True, is_strict=True).findings
    assert [each.help for each in found if "login" in each.help] == expected
