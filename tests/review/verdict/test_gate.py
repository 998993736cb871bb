"""The verdict of `krm review`, its exit status and its formats."""

import json
import subprocess
import sys

import pytest

from tests.review.diff.running import cluster
from tests.review.repositories import manifest
from tests.review.verdict.random_repositories import claim, config_map, release

MISSPELT = config_map("a").replace("\ndata:", "\ndta:")
SHOP = cluster("prod", shop={}) | {
    "apps/shop/namespace.yaml": manifest("Namespace", "shop"),
    "apps/shop/a.yaml": config_map("a"),
    "apps/shop/b.yaml": config_map("b"),
    "apps/shop/data.yaml": claim("data"),
}
DELETIONS = {"apps/shop/data.yaml": None, "apps/shop/b.yaml": None}


def settings(**fields):
    return {".krm.yaml": json.dumps({"apiVersion": "krm/v1", **fields})}


def test_what_fails_and_what_is_allowed(change, review):
    change(SHOP, DELETIONS)
    for flags, failures in {
        "": {"danger": 1},
        "--fail-on error,unreviewed": {},
        "--fail-on delete": {"delete": 2},
        "--allow persistentvolumeclaim/shop/d*": {},
        "--allow PersistentVolumeClaim/other/data --allow */b --fail-on danger,delete": {
            "danger": 1,
            "delete": 1,
        },
    }.items():
        report = review(*flags.split())
        assert (report["failures"], report["status"]) == (failures, int(bool(failures))), flags


def test_a_deletion_that_cannot_be_ruled_out_fails_on_delete(change, review):
    change(
        SHOP | {"apps/shop/web.yaml": release("web")}, {"apps/shop/web.yaml": release("web", volume=False)}
    )
    assert review("--fail-on", "delete")["failures"] == {"unreviewed": 1}


def test_old_findings_are_counted_in_a_unit_that_both_sides_share(change, krm):
    change(
        SHOP | cluster("prod", blog={}) | {"apps/blog/a.yaml": MISSPELT.replace("name: a", "name: c")},
        {"apps/shop/b.yaml": config_map("b", "2")},
    )
    done = krm("review", "--base", "HEAD")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Review passed (1 older finding not shown)")


def test_a_patch_with_an_old_mistake_stays_old(change, review):
    blog = {"apps/blog/kustomization.yaml": "{resources: [a.yaml], patches: [{path: patch.yaml}]}"}
    blog |= {
        "apps/blog/a.yaml": config_map("c"),
        "apps/blog/patch.yaml": MISSPELT.replace("name: a", "name: c"),
    }
    change(SHOP | cluster("prod", blog={}) | blog, {"apps/shop/b.yaml": config_map("b", "2")})
    report = review()
    assert (report["findings"], report["olderFindings"]) == ([], 1)


def test_a_manifest_that_nothing_lists_is_a_new_finding(change, review):
    old = {"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": config_map("a")}
    change(old, {"app/b.yaml": config_map("b")})
    report = review("--strict")
    assert [each["code"] for each in report["findings"]] == ["manifest-orphaned"]
    assert (report["fileCounts"]["not deployed"], report["failures"]) == (1, {"warning": 1})


def test_a_path_keeps_the_review_to_what_it_deploys(change, review):
    change(
        SHOP | cluster("test", blog={}) | {"apps/blog/c.yaml": config_map("c")},
        DELETIONS | {"apps/blog/c.yaml": config_map("c", "2")},
    )
    for path in ("clusters/test", "apps/blog"):
        report = review(path)
        assert (report["status"], [each["path"] for each in report["files"]]) == (0, ["apps/blog/c.yaml"])


@pytest.mark.parametrize(
    "hiding",
    [{"exclude": ["/clusters/"]}, {"silence": ["invalid-field"]}, {"severity": {"invalid-field": "note"}}],
    ids=lambda each: next(iter(each)),
)
def test_settings_that_hide_are_a_danger_and_hide_nothing_yet(change, review, hiding):
    change(SHOP, settings(**hiding) | {"apps/shop/a.yaml": MISSPELT})
    assert review()["failures"] == {"error": 1, "danger": 1}
    assert "danger" not in review("--allow", ".krm.yaml")["failures"]


def test_settings_that_hide_nothing_pass(change, review):
    change(SHOP | settings(silence=["image-unmatched"]), settings(exclude=["/docs/"], kubeVersion="1.34"))
    report = review()
    assert (report["status"], report["fileCounts"]["reviewed"]) == (0, 1)


def test_a_pulled_schema_is_a_setting(change, review):
    change(SHOP, {".krm/schemas/toy.example/bundle_v1.json": '{"type": "object"}'})
    assert review()["fileCounts"]["reviewed"] == 1


def pulled(**spec):
    fields = {"spec": {"type": "object", "properties": {"size": {"type": "integer", "maximum": 3}}} | spec}
    stored = {"apiVersion": "krm/v1", "schema": {"type": "object", "properties": fields}}
    return {".krm/schemas/toy.example/bundle_v1.schema": json.dumps(stored)}


@pytest.mark.parametrize(
    ("edit", "spec", "failures", "is_fine_if_allowed"),
    [
        ({"properties": {"size": {"type": "integer"}}}, {"size": 4}, {"warning": 1, "danger": 1}, True),
        ({"x-kubernetes-preserve-unknown-fields": True}, {"sise": 1}, {"warning": 1, "danger": 1}, True),
        (
            {"properties": {"size": {"type": "integer", "maximum": 3}, "new": {"type": "string"}}},
            {},
            {},
            True,
        ),
        ({"required": ["size"]}, {}, {"warning": 1}, False),
    ],
)
def test_a_loosened_schema_hides_nothing(edit, spec, failures, is_fine_if_allowed, change, review):
    bundle = {"apps/shop/bundle.yaml": manifest("Bundle", "a", "toy.example/v1", "shop", spec=spec)}
    change(SHOP | pulled(), bundle | pulled(**edit))
    assert review("--strict")["failures"] == failures
    assert review("--strict", "--allow", ".krm.yaml")["passed"] == is_fine_if_allowed


def test_mending_broken_settings_passes(change, review):
    change(SHOP | {".krm.yaml": "exclude: ["}, settings())
    assert review()["status"] == 0


def test_one_run_writes_every_format(change, krm, tmp_path_factory):
    change(SHOP, DELETIONS | {"clusters/prod/a.yaml": MISSPELT, "apps/shop/web.yaml": release("web")})
    files = {
        name: tmp_path_factory.mktemp("out") / name for name in ("markdown", "github", "gitlab", "sarif")
    }
    done = krm("review", "--base", "HEAD", *(f"--report={name}={file}" for name, file in files.items()))
    texts = {name: file.read_text() for name, file in files.items()}
    verdict = "Review failed: 1 error, 1 danger, 1 unreviewed file"
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, verdict)
    assert texts["markdown"].startswith(f"## :x: {verdict}\n")
    assert "::error file=apps/shop/data.yaml,line=1,col=1,title=change-dangerous::" in texts["github"]
    places = {(each["check_name"], each["location"]["path"]) for each in json.loads(texts["gitlab"])}
    assert {("invalid-field", "clusters/prod/a.yaml"), ("change-unreviewed", "apps/shop/web.yaml")} <= places
    assert {each["ruleId"] for each in json.loads(texts["sarif"])["runs"][0]["results"]} == {
        code for code, _ in places
    }


@pytest.mark.parametrize(
    "flags",
    ["--base absent", "--base HEAD absent", "--base HEAD --fail-on typo", "--base HEAD --allow a", ""],
)
def test_it_could_not_run(change, krm, flags):
    change(SHOP, {})
    done = krm("review", *flags.split())
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize("command", ["diff", "review", "check"])
def test_a_crash_is_never_status_1(command):
    crashing = "from krm.cli import main, root; root.run_command = lambda _: 1 / 0; main.main()"
    done = subprocess.run([sys.executable, "-c", crashing, command], capture_output=True, text=True)
    assert (done.returncode, "ZeroDivisionError" in done.stderr) == (2, True)
