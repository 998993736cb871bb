"""The checks across objects go on where a cluster cannot be rendered whole."""

import json

import pytest

from tests.review.check.samples import application, bootstrapped, config_map, problems, report
from tests.review.repositories import flux_kustomization, manifest
from tests.support.peers import ROOT

REMOTE = "https://git.invalid/acme/operator/crds.yaml"
OUT_OF_REACH = "remote-disabled", None
CLUSTER = bootstrapped() | {"clusters/prod/shop.yaml": flux_kustomization("shop", "./apps/shop")}
PATCH = {"patch": manifest("Deployment", "operator", "apps/v1", spec={"replicas": 2})}


def kustomization(*resources, **fields):
    return json.dumps({"resources": resources, **fields})


def shop(key="colour", image="web:1.0"):
    variable = {"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": key}}}
    pod = {"containers": [{"name": "web", "image": image, "env": [variable]}]}
    template = {"metadata": {"labels": {"app": "web"}}, "spec": pod}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
    return {
        "apps/shop/web.yaml": manifest("Deployment", "web", "apps/v1", "default", spec=spec),
        "apps/shop/settings.yaml": config_map("settings", colour="red"),
    }


def listing(*more, **fields):
    return {"apps/shop/kustomization.yaml": kustomization("web.yaml", "settings.yaml", *more, **fields)}


@pytest.mark.parametrize("key", ["colour", "color"])
@pytest.mark.parametrize(
    "files",
    [
        listing(REMOTE),
        listing(REMOTE, patches=[PATCH | {"target": {"name": "operator"}}]),
        listing("operator")
        | {"apps/shop/operator/kustomization.yaml": kustomization(REMOTE, patches=[PATCH])},
    ],
    ids=["plain", "with a target among the remote objects", "in a base that patches them"],
)
def test_a_remote_resource_does_not_hide_the_rest_of_its_unit(project, files, key):
    found = problems(project(CLUSTER | shop(key) | files))
    assert found == [OUT_OF_REACH, *[("key-missing", "apps/shop/web.yaml")] * (key == "color")]


@pytest.mark.parametrize(
    "deployer",
    [CLUSTER, {".git/HEAD": "", "shop.yaml": application("shop", "apps/shop")}],
    ids=["flux", "argocd"],
)
def test_a_fault_in_a_file_is_certain_and_a_missing_target_is_not(project, deployer):
    found = problems(project(deployer | shop() | listing(REMOTE, "gone.yaml")))
    assert set(found) == {("path-missing", "apps/shop/kustomization.yaml"), OUT_OF_REACH}
    assert problems(project(listing(REMOTE, patches=[PATCH]))) == [OUT_OF_REACH]
    found = problems(
        project(listing(REMOTE, "again.yaml") | {"apps/shop/again.yaml": config_map("settings")})
    )
    assert {code for code, _ in found} == {"resource-duplicate", "remote-disabled"}


def test_a_part_is_counted_as_not_built_and_is_never_printed(project, krm):
    root = project(CLUSTER | shop() | listing(REMOTE))
    assert "(1 not built" in krm("check", "--no-remote-bases", cwd=root).stdout
    done = krm("flux", "build", "clusters/prod", "-r", "--no-remote-bases", cwd=root)
    assert (done.returncode, done.stdout) == (1, "")


def test_a_chart_does_not_hide_the_rest_of_its_application(project):
    chart = {"name": "cache", "repo": "https://charts.invalid", "version": "1.0.0"}
    files = {".git/HEAD": "", "shop.yaml": application("shop", "apps/shop")} | listing(helmCharts=[chart])
    found = problems(project(files | shop("color")))
    assert ("key-missing", "apps/shop/web.yaml") in found


def test_an_old_api_version_is_one_warning_and_hides_nothing(project):
    files = {
        name: text.replace('kustomize.toolkit.fluxcd.io/v1"', 'kustomize.toolkit.fluxcd.io/v1beta2"')
        for name, text in CLUSTER.items()
    }
    found = problems(project(files | shop("color") | listing()))
    assert sorted(code for code, _ in found) == ["invalid-deprecated", "key-missing"]


@pytest.mark.parametrize("files", [listing(), {}], ids=["a kustomization", "manifests"])
def test_what_is_built_alone_gets_references_and_policies(project, files):
    failed = {"clusters/prod/shop.yaml": flux_kustomization("shop", "./apps/shop", prune="often")}
    rules = {
        ".krm.yaml": "apiVersion: krm/v1\npolicies: [rules]\n",
        "rules/pinned.yaml": (ROOT / "examples/own-rules/rules/pinned-images.yaml").read_text(),
    }
    root = project(CLUSTER | failed | rules | shop("color", "web:latest") | files)
    found = {each.code: each.severity for each in report(root).findings}
    assert (found["key-missing"], found["admission-refused"]) == ("warning", "warning")


@pytest.mark.parametrize(
    "files",
    [listing(REMOTE), listing(helmCharts=[{"name": "cache", "repo": "https://charts.invalid"}])],
    ids=["remote", "chart"],
)
def test_the_rest_of_a_plain_kustomization_is_checked_together(project, files):
    assert "key-missing" not in dict(problems(project(files | shop())))
    assert ("key-missing", "apps/shop/web.yaml") in problems(project(shop("color")))


def test_the_applications_beside_a_remote_installation_are_followed(project):
    files = {"install/kustomization.yaml": kustomization(REMOTE, "app.yaml"), ".git/HEAD": ""}
    root = project(files | {"install/app.yaml": application("shop", "apps/shop")} | shop("color") | listing())
    assert [each.builds for each in report(root).findings if each.code == "key-missing"] == [("install",)]
