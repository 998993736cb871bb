"""Dangers with one cause are reported and counted once, and each still has to be allowed."""

import json
import shutil

import pytest

from tests.review.diff.running import cluster
from tests.review.repositories import flux_kustomization
from tests.review.verdict.random_repositories import application, claim, config_map, kustomization
from tests.review.verdict.test_noise import SHOP, dangers

CLAIMS = SHOP | {"apps/shop/more.yaml": claim("more"), "apps/shop/a.yaml": config_map("a")}
LISTING = "apps/shop/kustomization.yaml"


def groups(report):
    found = {}
    for each in (each for each in report["changes"] if each["dangers"]):
        found.setdefault(each["dangerGroup"], []).append(each["name"])
    return sorted(map(sorted, found.values()))


def shared(name):
    return claim(name).replace("ReadWriteOnce", "ReadWriteMany")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"clusters/prod/shop.yaml": None}, [["data", "more", "shop", "shop"]]),
        ({}, {"apps/shop/namespace.yaml": None, "apps/shop/data.yaml": None}, [["data", "shop"]]),
        ({}, {"apps/shop/data.yaml": None, "apps/shop/more.yaml": None}, [["data"], ["more"]]),
        (
            {},
            {"apps/shop/data.yaml": shared("data"), "apps/shop/more.yaml": shared("more")},
            [["data", "more"]],
        ),
        ({}, {"apps/shop/data.yaml": shared("data"), "apps/shop/more.yaml": None}, [["data"], ["more"]]),
        (
            {LISTING: kustomization(resources=["a.yaml", "data.yaml", "more.yaml"])},
            {LISTING: kustomization(resources=["a.yaml"])},
            [["data", "more"]],
        ),
    ],
)
def test_dangers_are_counted_by_their_cause(change, review, old, new, expected):
    change(CLAIMS | old, new)
    report = review()
    assert (groups(report), report["failures"]) == (expected, {"danger": len(expected)})


def test_the_units_of_a_removed_folder_are_one_danger(change, review, tmp_path):
    old = cluster("prod", shop={}) | {"apps/shop/a.yaml": config_map("a")}
    for name in ("red", "blue"):
        old[f"apps/shop/teams/{name}.yaml"] = flux_kustomization(name, f"./{name}")
        old[f"{name}/data.yaml"] = claim(name)
    change(old, {})
    shutil.rmtree(tmp_path / "apps/shop/teams")
    assert groups(review()) == [["blue", "red"]]


def test_each_danger_of_a_group_is_shown_and_needs_its_own_allowance(change, review, krm):
    change(CLAIMS, {"apps/shop/namespace.yaml": None, "apps/shop/data.yaml": None})
    assert review("--allow", "Namespace/shop")["failures"] == {"danger": 1}
    assert review("--allow", "Namespace/shop", "--allow", "*/data")["passed"]
    text, markdown, github = (
        krm("review", "--base", "HEAD", "--format", name).stdout for name in ("text", "markdown", "github")
    )
    assert "namespace\n    likewise: deleted PersistentVolumeClaim shop/data: may delete" in text
    assert "\n  - likewise: deleted `PersistentVolumeClaim shop/data`" in markdown
    (line,) = (each for each in github.splitlines() if "change-dangerous" in each)
    assert "--allow Namespace/shop" in line and "--allow PersistentVolumeClaim/shop/data" in line


def test_objects_that_lose_their_namespace_are_one_error(change, review):
    app = json.loads(application("db", "db"))
    app["spec"]["destination"]["namespace"] = "shop"
    old = {f"db/{name}.yaml": claim(name).replace(', "namespace": "shop"', "") for name in ("data", "more")}
    old["app.yaml"] = json.dumps(app)
    del app["spec"]["destination"]["namespace"]
    change(old, {"app.yaml": json.dumps(app)})
    assert review()["failures"] == {"error": 1}
    assert dangers(review("--fail-on", "danger")) == ["data", "more"]
