"""A change to what leads to the manifests, such as a cluster's root or a source, is reviewed too."""

import json
import os

import pytest

from tests.review.diff.running import SYNC, cluster
from tests.review.repositories import flux_kustomization, manifest
from tests.review.verdict.random_repositories import URL, application, chart, claim, config_map, kustomization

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


def test_a_companion_repository_with_the_same_layout_is_not_the_root(change, krm):
    reference = {"kind": "GitRepository", "name": "other"}
    private = flux_kustomization("private", "./k8s/clusters/prod/flux", "other", sourceRef=reference)
    files = {
        "k8s/clusters/prod/flux/apps.yaml": flux_kustomization("apps", "./k8s/clusters/prod/apps"),
        "k8s/clusters/prod/apps/map.yaml": config_map("a"),
        "k8s/clusters/prod/apps/private.yaml": private,
        "k8s/clusters/prod/apps/source.yaml": source("GitRepository", url="https://git.example/corp/fleet"),
    }
    change(files, {})
    listed = krm("list").stdout
    assert listed.startswith("Cluster k8s/clusters/prod/flux ")
    assert "flux-system/private: not expanded: its source is not available" in listed


@pytest.mark.parametrize(
    ("second", "is_deployed"),
    [
        ({"edge/shop.yaml": flux_kustomization("shop", "./apps/edge")}, True),
        ({"sites/edge/flux/all.yaml": flux_kustomization("all", "./apps/edge")}, True),
        ({"clusters/edge/kustomization.yaml": kustomization(resources=["../../apps/edge"])}, True),
        ({"archive/edge/shop.yaml": flux_kustomization("shop", "./apps/edge")}, False),
        ({"apps/edge.yaml": flux_kustomization("edge", "./apps/edge")}, False),
    ],
)
def test_a_second_cluster_needs_no_bootstrap_file(second, is_deployed, change, review):
    edge = {"apps/edge/kustomization.yaml": kustomization(resources=["data.yaml"])}
    change(SHOP | second | edge | {"apps/edge/data.yaml": claim("a")}, {"apps/edge/data.yaml": claim("b")})
    report = review()
    state = "reviewed" if is_deployed else "not deployed"
    assert (report["status"], report["files"][0]["state"]) == (int(is_deployed), state)


@pytest.mark.parametrize(("listed", "lost"), [(["map.yaml"], ["data"]), (["map.yaml", "data.yaml"], [])])
def test_a_first_kustomization_deletes_what_it_omits(listed, lost, change, review):
    old = {"shop/map.yaml": config_map("a"), "shop/data.yaml": claim("data")}
    change(old, {"shop/kustomization.yaml": kustomization(resources=listed)})
    assert [name for _, name in deleted_claims(review())] == lost


def sent_to(cluster, name, path, **source):
    body = json.loads(application(name, path, **source))
    body["spec"]["destination"]["name"] = cluster
    return json.dumps(body)


@pytest.mark.parametrize("has_hub", [True, False])
def test_applications_of_one_name_in_two_clusters_are_both_compared(has_hub, change, review):
    files = {name: f"{name}/shop.yaml" if has_hub else f"argocd/{name}.yaml" for name in ("eu", "us")}
    old = {file: application("shop", f"apps/{name}") for name, file in files.items()}
    old |= {f"apps/{name}/{each}.yaml": claim(each) for name in files for each in ("data", "logs")}
    old |= {f"hub/{name}.yaml": sent_to(name, name, name) for name in files if has_hub}
    change(old, {files["us"]: application("shop", "apps/us", directory={"exclude": "data.yaml"})})
    assert [name for _, name in deleted_claims(review())] == ["data"]


def test_a_root_that_calls_its_cluster_by_a_name_is_rendered_once(change, krm):
    change({"argocd/root.yaml": sent_to("prod", "root", "argocd")}, {})
    assert krm("list").stdout.count("Application argocd/root") == 1


@pytest.mark.parametrize(("folder", "status"), [("deploy", 0), ("archive/shop", 1)])
@pytest.mark.parametrize("more", [{}, {"kustomization.yaml": kustomization(resources=["data.yaml"])}])
def test_a_whole_folder_may_move_but_not_into_an_archive(folder, status, more, change, review, tmp_path):
    change({f"shop/{name}": text for name, text in ({"data.yaml": claim("data")} | more).items()}, {})
    os.renames(tmp_path / "shop", tmp_path / folder)
    assert review()["status"] == status


def test_a_label_on_a_unit_out_of_sight_is_reviewed(change, review):
    theirs = application("shop", "deploy", "https://git.example/theirs")
    labelled = theirs.replace('"metadata": {', '"metadata": {"labels": {"team": "a"}, ')
    change({"argocd/shop.yaml": theirs}, {"argocd/shop.yaml": labelled})
    report = review()
    assert (report["status"], len(report["changes"])) == (0, 1)


def test_an_old_mistake_stays_old_when_its_file_moves(change, review):
    old, new = (config_map(name).replace("\ndata:", "\ndta:") for name in ("old", "new"))
    change(
        SHOP | {"apps/shop/a.yaml": old}, {"apps/shop/a.yaml": None, "apps/shop/b/c.yaml": f"{old}---\n{new}"}
    )
    assert [each["line"] for each in review()["findings"]] == [9]


def test_a_missing_repository_is_one_finding(change, review):
    bare = json.loads(application("blog", "apps/blog"))
    del bare["spec"]["source"]["repoURL"]
    change({"argocd/root.yaml": application("root", "argocd")}, {"argocd/blog.yaml": json.dumps(bare)})
    assert len(review()["findings"]) == 1


def test_the_helmignore_of_a_chart_at_the_root_is_no_bystander(change, review):
    old = {"argocd/shop.yaml": application("shop", "."), "Chart.yaml": "name: shop\nversion: 1.0.0\n"}
    change(old | {"templates/data.yaml": claim("data")}, {".helmignore": "data.yaml\n"})
    assert review()["failures"] == {"unreviewed": 1}


def with_source(**source):
    body = json.loads(application("shop", "shop"))
    body["spec"]["source"] = source
    return {"argocd/shop.yaml": json.dumps(body)}


REMOTE_CHART = {"repoURL": "https://charts.example", "targetRevision": "1.0.0"}
DECRYPTING = {
    "argocd/shop.yaml": application("shop", "shop"),
    "shop/kustomization.yaml": kustomization(generators=["sops.yaml"]),
    "shop/sops.yaml": manifest("ksops", "a", "viaduct.ai/v1", files=["../settings/prod.yaml"]),
}


@pytest.mark.parametrize(
    "reader",
    [
        DECRYPTING,
        with_source(
            repoURL=URL, path="argocd", plugin={"env": [{"name": "A", "value": "../settings/prod.yaml"}]}
        ),
        with_source(**REMOTE_CHART, chart="web", helm={"valueFiles": [f"{URL}/raw/main/settings/prod.yaml"]}),
        with_source(**REMOTE_CHART, chart="argocd-apps"),
    ],
)
def test_a_file_that_only_a_unit_out_of_sight_leads_to_is_unreviewed(reader, change, review):
    change(reader | {"settings/prod.yaml": "a: 1"}, {"settings/prod.yaml": "a: 2"})
    assert review()["failures"] == {"unreviewed": 1}


def test_a_folder_that_is_a_remote_base_of_its_own_repository_is_deployed(change, review):
    old = {
        "apps/shop/kustomization.yaml": kustomization(resources=[f"{URL}.git//base?ref=main"]),
        "base/kustomization.yaml": kustomization(resources=["data.yaml"]),
        "base/data.yaml": claim("a"),
    }
    change(cluster("prod", shop={}) | old, {"base/data.yaml": claim("b")})
    assert review()["failures"] == {"danger": 1}


def test_a_project_that_is_applied_by_hand_is_checked_against_its_applications(change, review):
    def project(url):
        spec = {"sourceRepos": [url], "destinations": [{"name": "*", "namespace": "*"}]}
        return {"projects/shop.yaml": manifest("AppProject", "shop", "argoproj.io/v1alpha1", spec=spec)}

    old = {"argocd/shop.yaml": application("shop", "shop").replace('"default"', '"shop"')}
    change(old | project(URL) | {"shop/map.yaml": config_map("a")}, project("https://git.example/other"))
    assert [each["code"] for each in review()["findings"]] == ["argocd-project-refuses"]


def test_deleting_the_only_project_leaves_its_applications_without_one(change, review):
    spec = {"sourceRepos": ["*"], "destinations": [{"name": "*", "namespace": "*"}]}
    old = {
        "root.yaml": application("root", "argocd"),
        "argocd/shop.yaml": application("shop", "shop").replace('"default"', '"shop"'),
        "argocd/project.yaml": manifest("AppProject", "shop", "argoproj.io/v1alpha1", "argocd", spec=spec),
        "shop/map.yaml": config_map("a"),
    }
    change(old, {"argocd/project.yaml": None})
    assert [each["code"] for each in review()["findings"]] == ["argocd-project-missing"]


def test_an_artifact_that_is_synced_from_its_root_is_the_clusters_folder(change, review):
    sync = {"kind": "OCIRepository", "url": "oci://registry.example/prod", "ref": "main", "path": "./"}
    spec = {"distribution": {"version": "2.x", "registry": "registry.example"}, "sync": sync}
    instance = manifest("FluxInstance", "flux", "fluxcd.controlplane.io/v1", "flux-system", spec=spec)
    old = {
        "clusters/prod/flux-system/instance.yaml": instance,
        "clusters/prod/shop.yaml": flux_kustomization(
            "shop", "./", sourceRef={"kind": "Bucket", "name": "shop"}
        ),
        "clusters/prod/data.yaml": claim("data"),
        "docs/site.yaml": "title: Manual",
    }
    change(old, {"clusters/prod/data.yaml": None})
    report = review()
    assert (deleted_claims(report), report["findings"]) == ([("clusters/prod", "data")], [])
    assert {each["unit"] for each in report["changes"]} == {"Flux Kustomization flux-system/flux-system"}


def test_the_local_cluster_may_have_another_name(change, review):
    generated = json.loads(application_set()["argocd/set.yaml"])
    generated["spec"]["generators"] = [{"clusters": {}}]
    change({"prod/map.yaml": config_map("a")}, {"argocd/set.yaml": json.dumps(generated)})
    assert review()["failures"] == {"unreviewed": 1}


def test_one_mistake_gives_no_finding_about_its_consequences(change, review):
    def web(labels):
        template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "a", "image": "a:1"}]}}
        spec = {"selector": {"matchLabels": {"app": "web"}}, "template": template}
        return {"apps/shop/web.yaml": manifest("Deployment", "web", "apps/v1", "shop", spec=spec)}

    def service(name, **spec):
        return manifest("Service", name, namespace="shop", spec={"ports": [{"port": 80}], **spec})

    ingress = {"defaultBackend": {"service": {"name": "webs", "port": {"number": 80}}}}
    old = {
        "apps/shop/service.yaml": service("web", selector={"app": "web"}),
        "apps/shop/ingress.yaml": manifest("Ingress", "web", "networking.k8s.io/v1", "shop", spec=ingress),
        "apps/blog/service.yaml": service("webs"),
    }
    change(
        cluster("prod", shop={}, blog={}) | old | web({"app": "web"}),
        web({}) | {"apps/blog/service.yaml": "["},
    )
    assert sorted(each["code"] for each in review()["findings"]) == ["invalid-conflict", "yaml-syntax"]


@pytest.mark.parametrize(
    "edit",
    [
        {"base/kustomization.yaml": None},
        {"base/a.yaml": config_map("b")},
        {f"{each}/kustomization.yaml": kustomization(resources=["../gone"]) for each in ("eu", "us")},
    ],
)
def test_what_two_overlays_miss_is_one_error(edit, change, review):
    overlay = kustomization(resources=["../base"], patches=[{"patch": config_map("a", "2")}])
    old = {"base/kustomization.yaml": kustomization(resources=["a.yaml"]), "base/a.yaml": config_map("a")}
    change(old | {f"{each}/kustomization.yaml": overlay for each in ("eu", "us")}, edit)
    assert review()["failures"]["error"] == 1
