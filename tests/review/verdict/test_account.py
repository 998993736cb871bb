"""Every changed file ends in one state, and what no unit in sight renders is built alone."""

import json
import shutil

import pytest

from tests.review.diff.running import cluster
from tests.review.repositories import flux_kustomization, git, manifest
from tests.review.verdict.random_repositories import (
    REMOTE_BASE,
    application,
    chart,
    claim,
    config_map,
    kustomization,
    release,
)
from tests.support.charts import archive_of, chart_files, helm, publish
from tests.support.loopback import serving
from tests.support.peers import require

MISSPELT = config_map("a").replace("\ndata:", "\ndta:")


def states(report):
    return {each["path"]: each["state"] for each in report["files"]}


def changes(report):
    return [(each["cluster"], each["action"], each["name"]) for each in report["changes"]]


def test_the_four_states(change, review):
    old = cluster("prod", shop={}) | {
        ".sourceignore": "*.draft.yaml\n",
        "apps/shop/release.yaml": release("web"),
    }
    new = {
        "apps/shop/a.yaml": config_map("a"),
        "apps/shop/release.yaml": release("web", replicas=2),
        "apps/shop/b.draft.yaml": config_map("b"),
        "attic/c.yaml": config_map("c"),
        "apps/shop/README.md": "The shop.",
        ".github/workflows/ci.yaml": "on: push",
        "catalog-info.yaml": manifest("Component", "shop", "backstage.io/v1alpha1"),
    }
    change(old, new)
    report = review()
    assert {each["path"]: (each["state"], each["remedy"] or each["reason"]) for each in report["files"]} == {
        "apps/shop/a.yaml": ("reviewed", ""),
        "apps/shop/release.yaml": ("unreviewed", "add --enable-helm"),
        "apps/shop/b.draft.yaml": ("not deployed", "Flux ignores it"),
        "attic/c.yaml": ("not deployed", "no cluster deploys it"),
        **dict.fromkeys(list(new)[-3:], ("no manifest", "")),
    }
    assert (report["status"], report["failures"]) == (1, {"unreviewed": 1})


def test_a_file_behind_a_releases_values_is_unreviewed(change, review):
    values = {"valuesFrom": [{"kind": "ConfigMap", "name": "values"}]}
    web = release("web").replace('{"interval"', json.dumps(values)[:-1] + ', "interval"')
    old = cluster("prod", shop={}, other={}) | {
        "apps/shop/web.yaml": web,
        "apps/other/v.yaml": config_map("values"),
    }
    change(old, {"apps/other/v.yaml": config_map("values", "2"), "apps/other/a.yaml": config_map("a")})
    assert states(review()) == {"apps/other/v.yaml": "unreviewed", "apps/other/a.yaml": "reviewed"}


def test_what_only_a_failed_unit_of_a_cluster_reads_is_built_alone(change, review):
    old = cluster("prod", shop={"interval": "often"}) | {"apps/shop/a.yaml": config_map("a")}
    change(old, {"apps/shop/a.yaml": config_map("a", "2")})
    assert changes(review()) == [("apps/shop (built alone)", "changed", "a")]


def test_a_file_that_one_of_its_two_readers_fails_on_is_unreviewed(change, review):
    old = cluster("prod", shop={}) | cluster("test", parent={}) | {"apps/shop/a.yaml": config_map("a")}
    old["apps/parent/kustomization.yaml"] = kustomization(resources=["shop.yaml", "missing.yaml"])
    old["apps/parent/shop.yaml"] = flux_kustomization("shop", "./apps/shop")
    change(old, {"apps/shop/a.yaml": config_map("a", "2")})
    report = review()
    assert (changes(report), states(report)) == (
        [("clusters/prod", "changed", "a")],
        {"apps/shop/a.yaml": "unreviewed"},
    )


def test_a_release_is_not_in_doubt_for_sharing_a_unit_with_the_change(change, review):
    values = {"valuesFrom": [{"kind": "ConfigMap", "name": "values"}]}
    patches = [{"patch": config_map("values", "2")}, {"patch": config_map("values").replace("k:", "p:")}]
    old = cluster("prod", shop={}) | {
        "apps/shop/kustomization.yaml": kustomization(
            resources=["web.yaml", "v.yaml", "a.yaml"], patches=patches
        ),
        "apps/shop/web.yaml": release("web").replace('{"interval"', json.dumps(values)[:-1] + ', "interval"'),
        "apps/shop/v.yaml": config_map("values"),
        "apps/shop/a.yaml": config_map("a"),
    }
    change(old, {"apps/shop/a.yaml": config_map("a", "2")})
    assert review()["failures"] == {}


def test_a_root_that_is_applied_by_hand_is_compared_itself(change, review):
    root = application("shop", ".", directory={"include": "a.yaml"})
    change({"root.yaml": root, "a.yaml": config_map("a")}, {"root.yaml": root.replace("true", "false")})
    assert changes(review()) == [(". (built alone)", "changed", "shop")]


def test_an_old_failure_leaves_a_document_beside_it_alone(change, review):
    change({"kustomization.yaml": kustomization(resources=["missing.yaml"])}, {"README.md": "Soon."})
    report = review()
    assert (report["status"], states(report), report["findings"]) == (0, {"README.md": "no manifest"}, [])


def test_plain_manifests_are_compared_and_validated(change, review):
    old = {
        "worker/data.yaml": claim("data"),
        "worker/a.yaml": config_map("a"),
        "worker/b.yaml": config_map("b"),
    }
    change(
        old,
        {
            "worker/data.yaml": None,
            "worker/a.yaml": MISSPELT,
            "worker/b.yaml": None,
            "other/b.yaml": config_map("b"),
        },
    )
    report = review()
    assert sorted(each[1:] for each in changes(report)) == [
        ("added", "b"),
        ("changed", "a"),
        ("deleted", "b"),
        ("deleted", "data"),
    ]
    assert (set(states(report).values()), report["failures"]) == ({"reviewed"}, {"error": 1, "danger": 1})


@pytest.mark.parametrize(
    "files",
    [
        {"jobs/main.jsonnet": "{}"},
        {"shop/values-prod.yaml": "replicas: 2"},
        {"shop/a.yaml": config_map("a") + "{{ if .more }}\n"},
        chart("shop", "shop").files,
    ],
    ids=["jsonnet", "values", "template", "chart"],
)
def test_what_cannot_be_built_alone_is_unreviewed(change, review, files):
    change({"README.md": "Ours."}, files)
    assert set(states(review()).values()) == {"unreviewed"}


def test_a_chart_is_rendered_alone(change, review):
    change(chart("shop", "shop").files, {"shop/templates/data.yaml": None})
    report = review("--enable-helm", "--helm-command", require("helm"))
    assert changes(report) == [("shop (built alone)", "deleted", "shop")]
    assert states(report) == {"shop/templates/data.yaml": "reviewed"}


def test_a_chart_that_a_kustomization_inflates_is_among_its_inputs(change, review):
    old = chart("shop", "app/charts/shop").files | {
        "app/kustomization.yaml": kustomization(helmCharts=[{"name": "shop"}])
    }
    change(old, {"app/charts/shop/templates/data.yaml": None})
    assert changes(review("--enable-helm", "--helm-command", require("helm"))) == [("app", "deleted", "shop")]


def test_below_a_failed_unit_the_outermost_base_that_builds_is_checked(change, review, krm):
    old = {
        "argocd/app.yaml": application("shop", "top"),
        "top/kustomization.yaml": kustomization(resources=["../middle", REMOTE_BASE]),
        "middle/kustomization.yaml": kustomization(resources=["../base"], namePrefix="big-"),
        "base/kustomization.yaml": kustomization(resources=["a.yaml"]),
        "base/a.yaml": config_map("a"),
    }
    change(old, {"base/a.yaml": MISSPELT})
    report = review()
    assert (changes(report), states(report)) == (
        [("middle (built alone)", "changed", "big-a")],
        {"base/a.yaml": "unreviewed"},
    )
    checked = krm("check", "--no-remote-bases").stdout
    assert "base/a.yaml:4:1: error[invalid-field]" in checked
    assert "Checked 3 kustomizations and 1 Application (1 not expanded" in checked


def test_check_since_a_revision_gives_the_account(change, krm):
    change(
        cluster("prod", shop={}) | {"apps/shop/a.yaml": release("a")},
        {"apps/shop/a.yaml": release("a", replicas=2)},
    )
    done = krm("check", "--base", "HEAD", "--strict")
    assert (done.returncode, done.stdout.count("apps/shop/a.yaml:1:1: warning[change-unreviewed]")) == (1, 1)
    assert "1 changed file: 0 reviewed, 1 unreviewed, 0 not deployed, 0 no manifest" in done.stdout


def test_check_since_a_revision_checks_what_builds_beside_a_remote_base(change, krm):
    old = {
        "argocd/shop.yaml": application("shop", "shop"),
        "shop/kustomization.yaml": kustomization(resources=[REMOTE_BASE, "a.yaml"]),
        "shop/a.yaml": config_map("a"),
    }
    change(old, {"shop/a.yaml": config_map("a").replace("\ndata:", "\ndta:")})
    done = krm("check", "--base", "HEAD", "--no-remote-bases")
    assert (done.returncode, done.stdout.count("[invalid-field]")) == (1, 1)
    assert "1 changed file: 0 reviewed, 1 unreviewed" in done.stdout


@pytest.mark.parametrize(("old", "status"), [({"apps/shop/a.yaml": release("a")}, 3), ({}, 1)])
def test_fail_on_delete_fails_unless_a_deletion_is_ruled_out(change, krm, old, status):
    change(
        cluster("prod", shop={}) | {"apps/shop/b.yaml": config_map("b")} | old,
        {"apps/shop/a.yaml": release("a", on=False)},
    )
    assert krm("diff", "--base", "HEAD", "--fail-on-delete").returncode == status


@pytest.fixture
def chart_url(tmp_path_factory):
    publish(site := tmp_path_factory.mktemp("site"), {"1.0.0": archive_of(chart_files())})
    helm("repo", "index", site)
    with serving(site) as server:
        yield server.url


def test_a_review_leaves_nothing_in_the_work_tree(change, krm, tmp_path, chart_url):
    def pulling(**values):
        return kustomization(
            helmCharts=[{"name": "echo", "repo": chart_url, "version": "1.0.0", "valuesInline": values}]
        )

    change({"app/kustomization.yaml": pulling(a=1)}, {"app/kustomization.yaml": pulling(a=2)})
    done = krm("review", "--base", "HEAD", "--enable-helm", "--helm-command", require("helm"))
    assert "1 reviewed" in done.stdout
    assert git(tmp_path, "status", "--porcelain", "--ignored") == " M app/kustomization.yaml\n"


@pytest.mark.parametrize(
    ("prunes", "gone", "failures"),
    [(False, "db/data.yaml", {"unreviewed": 1}), (False, "db", {}), (True, "db/data.yaml", {})],
)
def test_a_unit_that_is_not_pruned_goes_on_syncing_its_folder(
    change, review, tmp_path, prunes, gone, failures
):
    old = {
        "root.yaml": application("root", "units").replace("true", json.dumps(prunes)),
        "units/web.yaml": application("web", "web"),
        "units/db.yaml": application("db", "db"),
        "web/a.yaml": config_map("a"),
        "db/a.yaml": config_map("b"),
        "db/data.yaml": claim("data"),
    }
    change(old, {"units/db.yaml": None, "db/data.yaml": None})
    if gone == "db":
        shutil.rmtree(tmp_path / gone)
    assert review()["failures"] == failures


@pytest.mark.parametrize(("name", "is_empty"), [("notes.txt", True), ("app/widget.yaml", False)])
def test_a_check_since_a_base_says_if_it_had_nothing_to_look_at(change, krm, name, is_empty):
    old, new = (f"apiVersion: toys.example/v1\nkind: Widget\nmetadata: {{name: {each}}}\n" for each in "ab")
    change({name: old}, {name: new})
    done = krm("check", "--strict", "--base", "HEAD")
    assert ("check-nothing" in done.stdout, done.returncode) == (is_empty, int(is_empty))
