"""A change to what leads to the manifests, such as a cluster's root or a source, is reviewed too."""

import json

import pytest

from tests.review.diff.running import SYNC, cluster
from tests.review.repositories import flux_kustomization, manifest
from tests.review.verdict.random_repositories import application, chart, claim, config_map, kustomization

ROOT = "clusters/prod/flux-system/gotk-sync.yaml"
SHOP = cluster("prod", shop={}) | {"apps/shop/data.yaml": claim("data")}


def root(path="./clusters/prod", **spec):
    return {ROOT: f"{SYNC}---\n{flux_kustomization('flux-system', path, **spec)}"}


def deleted_claims(report):
    changes = (each for each in report["changes"] if each["kind"] == "PersistentVolumeClaim")
    return [(each["cluster"], each["name"]) for each in changes if each["action"] == "deleted"]


@pytest.mark.parametrize("path", ["./clusters/prod/flux-system", "./clusters/test", "./elsewhere"])
def test_a_root_that_syncs_another_folder_prunes_the_cluster(change, review, path):
    change(SHOP | cluster("test") | {"elsewhere/map.yaml": config_map("a")}, root(path))
    report = review()
    assert (report["status"], deleted_claims(report)) == (1, [("clusters/prod", "data")])


def test_each_side_is_built_with_its_own_root(change, review):
    old, new = (root(postBuild={"substitute": {"NAME": name}}) for name in ("old", "new"))
    change(old | {"clusters/prod/data.yaml": claim("${NAME}")}, new)
    assert deleted_claims(review()) == [("clusters/prod", "old")]


def source(kind, **spec):
    return manifest(
        kind, "other", "source.toolkit.fluxcd.io/v1", "flux-system", spec={"interval": "1m"} | spec
    )


@pytest.mark.parametrize(
    ("kind", "defined", "state"),
    [
        ("OCIRepository", source("OCIRepository", url="oci://registry.example/shop"), "unreviewed"),
        ("GitRepository", "", "unreviewed"),
        ("GitRepository", SYNC.replace('"name": "flux-system"', '"name": "other"'), "reviewed"),
    ],
)
def test_another_source_must_be_known_to_hold_the_same_files(change, review, kind, defined, state):
    unit = flux_kustomization("shop", "./apps/shop", sourceRef={"kind": kind, "name": "other"})
    change(SHOP, {"clusters/prod/shop.yaml": f"{defined}---\n{unit}"})
    assert [each["state"] for each in review()["files"]] == [state]


def application_set(*folders):
    template = json.loads(application("{{name}}", "{{name}}"))
    generators = [{"list": {"elements": [{"name": each} for each in folders]}}]
    spec = {"generators": generators, "template": {key: template[key] for key in ("metadata", "spec")}}
    return {"argocd/set.yaml": manifest("ApplicationSet", "all", "argoproj.io/v1alpha1", "argocd", spec=spec)}


def test_a_folder_that_a_generator_takes_in_is_still_compared(change, review):
    old = {
        "blog/map.yaml": config_map("b"),
        "prod/kustomization.yaml": kustomization(resources=["map.yaml", "data.yaml"]),
        "prod/map.yaml": config_map("a"),
        "prod/data.yaml": claim("data"),
    }
    new = {"prod/kustomization.yaml": kustomization(resources=["map.yaml"])}
    change(old | application_set("blog"), new | application_set("blog", "prod"))
    assert ("prod", "data") in deleted_claims(review())


@pytest.mark.parametrize(
    "outer",
    [
        {"kustomization.yaml": kustomization(resources=["prod"])},
        {"argocd/shop.yaml": application("shop", "prod")},
        {"prod/kustomization.yaml": kustomization(kind="Component", resources=["../base"])},
    ],
)
def test_a_folder_that_becomes_a_part_of_another_is_still_compared(change, review, outer):
    old = {
        "prod/kustomization.yaml": kustomization(resources=["../base"]),
        "base/kustomization.yaml": kustomization(resources=["map.yaml", "data.yaml"]),
        "base/map.yaml": config_map("a"),
        "base/data.yaml": claim("data"),
    }
    change(old, outer | {"base/kustomization.yaml": kustomization(resources=["map.yaml"])})
    assert ("prod", "data") in deleted_claims(review())


@pytest.mark.parametrize("listed_in", ["Chart.yaml", "requirements.yaml"])
def test_a_chart_that_is_not_rendered_may_read_its_dependency_in_git(change, review, listed_in):
    wanted = {"chart": "./charts/shop", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}
    spec = {"interval": "1m", "chart": {"spec": wanted}}
    files = chart("shop", "charts/shop").files | chart("common", "charts/common").files
    dependencies = "dependencies: [{name: common, repository: 'file://../common'}]\n"
    files[f"charts/shop/{listed_in}"] = files.get(f"charts/shop/{listed_in}", "") + dependencies
    release = manifest("HelmRelease", "shop", "helm.toolkit.fluxcd.io/v2", "flux-system", spec=spec)
    change(SHOP | files | {"apps/shop/release.yaml": release}, {"charts/common/templates/data.yaml": None})
    assert [each["state"] for each in review()["files"]] == ["unreviewed"]


@pytest.mark.parametrize(("name", "state"), [("${NAME}", "unreviewed"), ("data", "reviewed")])
def test_variables_from_another_secret_that_git_lacks_are_unknown(change, review, name, state):
    old, new = (
        cluster("prod", shop={"postBuild": {"substituteFrom": [{"kind": "Secret", "name": each}]}})
        for each in ("old", "new")
    )
    change(old | {"apps/shop/data.yaml": claim(name)}, new)
    assert [each["state"] for each in review()["files"]] == [state]
