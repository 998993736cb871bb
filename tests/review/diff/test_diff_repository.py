"""`krm diff --base` at the root of a Flux repository."""

import json
import shutil

import pytest

from tests.review.diff.running import claim, cluster, config_map, headings, section
from tests.review.repositories import DEPLOYMENT, commit_all, flux_kustomization, manifest

PRUNE = "kustomize.toolkit.fluxcd.io/prune"
BROKEN = "resources: [gone.yaml, ../../shared]"


@pytest.fixture
def diff(project, krm):
    """Commit the old files, then write the new ones. None removes a file or folder."""

    def run(old, new, *flags):
        root = project(old)
        commit_all(root)
        for path in (root / name for name, text in new.items() if text is None):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        project({name: text for name, text in new.items() if text is not None})
        return krm("diff", "--base", "HEAD", *flags)

    return run


def shop(**spec):
    return cluster("prod", shop=spec) | {"apps/shop/map.yaml": config_map("a", k="1")}


def test_every_cluster_and_every_kustomization_that_nothing_includes(diff):
    old = cluster("a", shop={}) | cluster("b", shop={}) | cluster("c")
    old |= {"apps/shop/web.yaml": DEPLOYMENT, "apps/shop/kustomization.yaml": "resources: [web.yaml]"}
    old |= {"local/kustomization.yaml": "resources: [../apps/shop]"}
    done = diff(old, {"apps/shop/web.yaml": DEPLOYMENT.replace("app:1", "app:2")})
    assert done.stdout.splitlines()[:4] == [
        "clusters/a: 0 deleted, 1 changed, 0 added",
        "clusters/b: 0 deleted, 1 changed, 0 added",
        "local:      0 deleted, 1 changed, 0 added",
        "No change in 1 cluster",
    ]
    assert (done.returncode, done.stdout.count("image: app:2")) == (1, 1)


def test_no_change(diff):
    done = diff(shop(), {"README.md": "new"})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("is_listed", [False, True])
def test_an_app_that_a_cluster_lists_or_drops_changes_that_cluster_only(diff, is_listed):
    listed = shop() | {"apps/shop/kustomization.yaml": "resources: [map.yaml]"}
    entry = {"clusters/prod/shop.yaml": listed.pop("clusters/prod/shop.yaml")}
    sides = (listed, entry) if is_listed else (listed | entry, dict.fromkeys(entry))
    changes = json.loads(diff(*sides, "--format", "json").stdout)["changes"]
    action = "added" if is_listed else "deleted"
    assert [(each["cluster"], each["action"]) for each in changes] == [("clusters/prod", action)] * 2


@pytest.mark.parametrize(
    ("spec", "annotations", "removed", "fate", "status"),
    [
        ({}, {}, "apps/shop/claim.yaml", "deleted", 3),
        ({"prune": False}, {}, "apps/shop/claim.yaml", "left", 1),
        ({}, {PRUNE: "disabled"}, "apps/shop/claim.yaml", "left", 1),
        ({}, {}, "clusters/prod/shop.yaml", "deleted", 3),
        ({"prune": False}, {}, "clusters/prod/shop.yaml", "left", 3),
        ({"deletionPolicy": "Orphan"}, {}, "clusters/prod/shop.yaml", "left", 3),
        ({"prune": False, "deletionPolicy": "Delete"}, {}, "clusters/prod/shop.yaml", "deleted", 3),
    ],
)
def test_what_the_controller_does_with_a_claim(diff, spec, annotations, removed, fate, status):
    old = shop(**spec) | {"apps/shop/claim.yaml": claim("data", **annotations)}
    done = diff(old, {removed: None}, "--fail-on-delete", "--format", "json")
    (change,) = (each for each in json.loads(done.stdout)["changes"] if each["name"] == "data")
    assert (change["action"], bool(change["dangers"]), done.returncode) == (fate, fate == "deleted", status)


def test_the_objects_of_a_unit_that_is_left_are_left_too(diff):
    old = cluster("prod", outer={"prune": False}) | {"apps/shop/claim.yaml": claim("data")}
    old |= {
        "apps/outer/shop.yaml": flux_kustomization("shop", "./apps/shop"),
        "apps/outer/a.yaml": config_map("a"),
    }
    done = diff(old, {"apps/outer/shop.yaml": None}, "--fail-on-delete")
    assert (done.returncode, headings(done)[-1]) == (
        1,
        "0 deleted, 0 changed, 0 added, 2 left in the cluster",
    )


def test_a_deleted_namespace_takes_what_would_be_left(diff):
    files = {
        "apps/shop/claim.yaml": claim("data", **{PRUNE: "disabled"}),
        "apps/shop/n.yaml": manifest("Namespace", "shop"),
    }
    assert (
        "deleted PersistentVolumeClaim shop/data (with its namespace"
        in diff(shop() | files, dict.fromkeys(files)).stdout
    )


def test_a_suspended_unit(diff):
    done = diff(shop(suspend=True), {"apps/shop/map.yaml": config_map("a", k="2")})
    assert (
        headings(done)[0]
        == "~ changed ConfigMap shop/a (not until Flux Kustomization flux-system/shop is resumed)"
    )


@pytest.mark.parametrize("prune", [True, False])
def test_a_move_to_another_owner(diff, prune):
    old = shop(prune=prune) | cluster("prod", data={}) | {"apps/data/b.yaml": config_map("b")}
    new = {"apps/shop/claim.yaml": None, "apps/data/claim.yaml": claim("data")}
    done = diff(old | {"apps/shop/claim.yaml": claim("data")}, new, "--fail-on-delete")
    assert done.returncode == 1
    assert (
        headings(done)[0]
        == "> moved PersistentVolumeClaim shop/data (moved from Flux Kustomization flux-system/shop)"
    )
    assert bool(section(done, "Dangers")) == prune


def test_force_makes_an_immutable_change_harmless(diff):
    job = manifest("Job", "a", "batch/v1", "shop", spec={"template": {"spec": {"hostname": "old"}}})
    done = diff(
        shop(force=True) | {"apps/shop/job.yaml": job}, {"apps/shop/job.yaml": job.replace("old", "new")}
    )
    assert "(deleted and made again, since spec.template is immutable)" in done.stdout
    assert section(done, "Dangers") == []


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (BROKEN, {}, 0),
        (BROKEN, {"apps/blog/unread.yaml": config_map("c")}, 2),
        (BROKEN, {"shared/b.yaml": config_map("b", k="2")}, 2),
        (BROKEN, {"apps/blog/kustomization.yaml": "resources: []"}, 3),
        ("resources: [../../shared]", {"apps/blog/kustomization.yaml": BROKEN}, 2),
    ],
)
def test_a_broken_app_is_not_compared_and_hides_nothing(diff, project, krm, old, new, status):
    files = shop() | cluster("prod", blog={}) | {"apps/blog/kustomization.yaml": old}
    files |= {"shared/kustomization.yaml": "resources: [b.yaml]", "shared/b.yaml": config_map("b")}
    done = diff(files, new, "clusters/prod", "--fail-on-delete")
    assert done.returncode == status
    assert ("? Flux Kustomization flux-system/blog: " in done.stdout) == bool(status)
    assert ("error[" in done.stderr) == (status == 2)
    project({"apps/shop/map.yaml": config_map("a", k="2")})
    done = krm("diff", "--base", "HEAD", "clusters/prod", "--fail-on-delete")
    assert headings(done) == ["~ changed ConfigMap shop/a", "0 deleted, 1 changed, 0 added"]
    assert ("? 1 Flux Kustomization failed before too" in done.stdout) == (not status)
    assert done.returncode == max(status, 1)


def test_the_children_of_a_broken_unit_are_not_deleted(diff):
    old = cluster("prod", outer={}) | {"apps/shop/claim.yaml": claim("data")}
    old |= {"apps/outer/shop.yaml": flux_kustomization("shop", "./apps/shop")}
    done = diff(old, {"apps/outer/typo.yaml": "kind: ["}, "--fail-on-delete")
    assert (done.returncode, "deleted" in done.stdout) == (2, False)


def test_a_unit_that_moves_to_another_repository_deletes_nothing(diff):
    elsewhere = flux_kustomization("shop", "./elsewhere", "other")
    done = diff(shop(), {"clusters/prod/shop.yaml": elsewhere}, "--fail-on-delete")
    assert (done.returncode, headings(done)[-1]) == (3, "0 deleted, 1 changed, 0 added")
    assert section(done, "Not compared")[0].startswith("Flux Kustomization flux-system/shop: ")


def test_a_variable_reaches_units_whose_files_are_the_same(diff):
    old = shop(postBuild={"substituteFrom": [{"kind": "ConfigMap", "name": "vars"}]})
    old |= {
        "apps/shop/map.yaml": config_map("a", k="x-${V}"),
        "clusters/prod/vars.yaml": config_map("vars", "flux-system", V="1"),
    }
    done = diff(old, {"clusters/prod/vars.yaml": config_map("vars", "flux-system", V="2")})
    assert "-  k: x-1\n    +  k: x-2" in done.stdout


@pytest.mark.parametrize(("flags", "status"), [((), 1), (("--strict-substitute",), 2)])
def test_strict_substitute(diff, flags, status):
    old = shop(postBuild={"substitute": {"A": "a"}})
    assert diff(old, {"apps/shop/map.yaml": config_map("a", k="x-${UNSET}")}, *flags).returncode == status


def test_a_removed_cluster_and_a_new_one(diff):
    done = diff(shop() | cluster("test"), {"clusters/test": None} | cluster("next", shop={}), "--summary")
    assert done.stdout.splitlines()[:2] == [
        "clusters/next: 0 deleted, 0 changed, 4 added",
        "clusters/test: 0 deleted, 0 changed, 0 added, 2 left in the cluster",
    ]


@pytest.mark.parametrize(("changed", "users"), [("USED", 1), ("UNUSED", 0)])
def test_the_users_of_an_encrypted_variable_are_in_doubt_when_it_changes(diff, changed, users):
    def variables(**texts):
        data = {
            name: f"ENC[AES256_GCM,data:{texts.get(name, 'old')},type:str]" for name in ("USED", "UNUSED")
        }
        return {"clusters/prod/vars.yaml": manifest("Secret", "v", namespace="flux-system", stringData=data)}

    old = shop(postBuild={"substituteFrom": [{"kind": "Secret", "name": "v"}]}) | variables()
    done = diff(old | {"apps/shop/map.yaml": config_map("a", k="a.${USED}")}, variables(**{changed: "new"}))
    said = "Flux Kustomization flux-system/shop: the encrypted variable USED changed out of sight"
    assert section(done, "Not compared") == [said] * users


def test_a_folder_cannot_stand_for_two_revisions_of_a_source(diff):
    def source(tag):
        spec = {"interval": "1m", "url": "https://git.example/theirs", "ref": {"tag": tag}}
        text = manifest("GitRepository", "theirs", "source.toolkit.fluxcd.io/v1", "flux-system", spec=spec)
        return {"clusters/prod/source.yaml": text}

    old = cluster("prod", shop={"sourceRef": {"kind": "GitRepository", "name": "theirs"}}) | source("v1")
    old["vendor/apps/shop/map.yaml"] = config_map("a")
    done = diff(old, source("v2"), "--local-sources", "https://git.example/theirs=vendor")
    assert section(done, "Not compared") == [
        "Flux Kustomization flux-system/shop: "
        "what GitRepository/flux-system/theirs fetches changed out of sight"
    ]


class TestAClusterThatSeemsUntouched:
    """Its units are only planned, unless that shows that the change does reach it."""

    def changed(self, done):
        return [(each["cluster"], each["name"]) for each in json.loads(done.stdout)["changes"]]

    def test_it_has_no_change(self, diff):
        old = cluster("a", shop={}) | cluster("b", blog={})
        old |= {"apps/shop/map.yaml": config_map("a", k="1"), "apps/blog/map.yaml": config_map("b")}
        done = diff(old, {"apps/shop/map.yaml": config_map("a", k="2")}, "--format", "json")
        assert (self.changed(done), json.loads(done.stdout)["notCompared"]) == ([("clusters/a", "a")], [])

    def test_a_file_far_from_its_kustomization(self, diff):
        generator = "configMapGenerator: [{name: a, namespace: shop, files: [../../notes/a.txt]}]"
        old = cluster("a", shop={}) | {"apps/shop/kustomization.yaml": generator, "notes/a.txt": "1"}
        assert headings(diff(old, {"notes/a.txt": "2"}))[-1] == "0 deleted, 1 changed, 0 added"

    def test_a_path_from_a_variable_that_another_unit_makes(self, diff):
        variables = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings", "optional": True}]}
        old = cluster("a", parent={"postBuild": variables}, settings={}) | {
            "apps/settings/map.yaml": config_map("settings", "flux-system", STAGE="prod"),
            "apps/parent/child.yaml": flux_kustomization("child", "./stages/${STAGE:=dev}"),
            "stages/dev/map.yaml": config_map("a"),
            "stages/prod/map.yaml": config_map("a", k="1"),
        }
        done = diff(old, {"stages/prod/map.yaml": config_map("a", k="2")}, "--format", "json")
        assert self.changed(done) == [("clusters/a", "a")]

    def test_variables_from_a_changed_file(self, diff):
        variables = {"substituteFrom": [{"kind": "ConfigMap", "name": "settings"}]}
        old = cluster("a", shop={"postBuild": variables}) | {
            "apps/shop/map.yaml": config_map("a", k="v${V}"),
            "given/map.yaml": config_map("settings", "flux-system", V="1"),
        }
        new = {"given/map.yaml": config_map("settings", "flux-system", V="2")}
        done = diff(old, new, "--format", "json", "--vars-from", "given/map.yaml")
        assert self.changed(done) == [("clusters/a", "a")]


def test_a_suspended_parent_holds_back_what_its_child_would_change(diff):
    def child(value):
        spec = {"postBuild": {"substitute": {"V": value}}}
        return {"apps/all/shop.yaml": flux_kustomization("shop", "./apps/shop", **spec)}

    old = cluster("prod", all={"suspend": True}) | {"apps/shop/map.yaml": config_map("a", k="${V}")}
    title = "~ changed ConfigMap shop/a (not until Flux Kustomization flux-system/all is resumed)"
    assert title in headings(diff(old | child("one"), child("two")))


def test_old_warnings_stay_old_from_a_subfolder(project, krm):
    idle = "resources: [map.yaml]\nimages: [{name: idle, newTag: a}]"
    commit_all(root := project(shop() | {"apps/shop/kustomization.yaml": idle}))
    project({"apps/shop/map.yaml": config_map("a", k="2")})
    for folder in ("clusters", "clusters/prod"):
        done = krm("diff", "--base", "HEAD", cwd=root / folder)
        assert (done.returncode, done.stderr) == (1, "")


def test_a_missing_object_is_one_warning_for_all_its_users(diff):
    files = {f"apps/{name}/map.yaml": config_map(name, k="${A}") for name in "ab"}
    spec = {"postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "absent"}]}}
    done = diff(cluster("prod", a={}, b={}) | files, cluster("prod", a=spec, b=spec))
    assert done.stderr.count("flux-variables-missing") == 1


def test_a_slip_in_what_marks_a_cluster_deletes_nothing(diff):
    def instance(path):
        sync = {"kind": "GitRepository", "url": "https://git.example/fleet", "ref": "main", "path": path}
        spec = {"distribution": {"version": "2.x", "registry": "registry.example"}, "sync": sync}
        return manifest("FluxInstance", "flux", "fluxcd.controlplane.io/v1", "flux-system", spec=spec)

    old = {"flux/apps.yaml": flux_kustomization("apps", "./apps"), "apps/flux.yaml": instance("flux")}
    done = diff(old, {"apps/flux.yaml": instance("flxu")})
    assert (done.returncode, done.stdout, 'did you mean "flux"' in done.stderr) == (2, "", True)
