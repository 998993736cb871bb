"""What is switched off fails no gate, and what Terraform or a person may apply still does."""

import json
import shutil

import pytest

from tests.review.repositories import flux_kustomization
from tests.review.verdict.random_repositories import (
    REMOTE_BASE,
    URL,
    application,
    claim,
    config_map,
    kustomization,
)

DB = application("db", "db")
LIVE = {
    "root.yaml": application("root", "units"),
    "units/web.yaml": application("web", "web"),
    "web/a.yaml": config_map("a"),
    "db/a.yaml": config_map("b"),
    "db/data.yaml": claim("data"),
}
COMMENTED = "# kind: Application\n# spec:\n#   source:\n#     path: {}\n"
LISTED = {"units/db.yaml": DB, "units/kustomization.yaml": "resources:\n- web.yaml\n"}
EXCLUDING = application("root", "units", directory={"exclude": "db.yaml"})
BASE = {"db/kustomization.yaml": kustomization(resources=["a.yaml", "data.yaml"])}
OFF = [
    {"units/disabled/db.yaml": DB},
    {"archive/db.yaml": DB},
    {"disabled-apps/db.yaml": DB},
    {"disable-apps/db.yaml": DB},
    {"_legacy/db.yaml": DB},
    {"units-disabled/db.yaml": DB},
    {"units/db.yaml": COMMENTED.format("db")},
    {"units/db.yaml": COMMENTED.format("db") + f"#     repoURL: {URL}\n"},
    LISTED | {"units/kustomization.yaml": "resources:\n- web.yaml\n# - db.yaml\n"},
    LISTED,
    {"units/db.yaml": DB, "root.yaml": EXCLUDING},
    {"archive/db.yaml": DB, "README.md": "kubectl apply -f archive/db.yaml"},
    {"archive/db.yaml": DB, "up.sh": "# kubectl apply -f archive/db.yaml\nkubectl apply -f other/db -n db"},
]
MAY_BE_LIVE = [
    {},
    {"examples/db.yaml": DB},
    {"legacy/db.yaml": DB},
    {"units/spare/db.yaml": DB},
    {"units/disabled/db.yaml": DB, "units/db.yaml": DB},
    {"docs/db.yaml": COMMENTED.format("db")},
    {"units/db.yaml": COMMENTED.format("other")},
    {"units/db.yaml": COMMENTED.format("db") + "#     repoURL: https://git.example/theirs\n"},
    {"web/route.yaml": "# kind: Ingress\n# spec:\n#   paths:\n#   - path: /db\n"},
    LISTED | {"main.tf": 'manifest = file("units/db.yaml")'},
    LISTED | {".github/workflows/up.yaml": "run: kubectl apply -f units/db.yaml"},
    {"disabled/db.yaml": DB, "main.tf": 'manifest = file("${path.module}/disabled/db.yaml")'},
    {"disabled/db.yaml": DB, "up.sh": "kubectl apply -n argocd -f ./disabled/db.yaml"},
    {"archive/db.yaml": DB, "main.tf": 'source {\n  path = "db"\n}'},
    BASE | {"units/db.yaml": COMMENTED.format("db"), "main.tf": 'source {\n  path = "db"\n}'},
    {"apps/archive/app.yaml": application("archive", "db")},
    BASE | {"archive/db/kustomization.yaml": kustomization(resources=["../../db"])},
    # An old root, whose Applications another may have taken over.
    {"archive/root.yaml": application("old", "more"), "more/db.yaml": DB},
    {"units/old.yaml": COMMENTED.format("more"), "more/db.yaml": DB},
    # A live unit that is out of sight reads the folder too.
    BASE | {"archive/db.yaml": DB, "web/kustomization.yaml": kustomization(resources=[REMOTE_BASE, "../db"])},
]
EDITS = [claim("other"), claim("data").replace("1Gi", "1Gx"), "kind: [\napiVersion: v1\nmetadata: {}"]


@pytest.mark.parametrize(
    ("files", "text"), [*((each, EDITS[1]) for each in OFF), *((OFF[0], each) for each in EDITS)]
)
def test_what_is_switched_off_is_not_deployed(change, review, files, text):
    change(LIVE | files, {"db/data.yaml": text})
    report = review()
    assert (report["status"], report["findings"], report["files"][0]["state"]) == (0, [], "not deployed")


@pytest.mark.parametrize("files", MAY_BE_LIVE)
def test_what_may_be_live_still_fails(change, review, files):
    change(LIVE | files, {"db/data.yaml": claim("other")})
    assert "danger" in review()["failures"]


def test_a_deletion_in_what_is_switched_off_can_still_fail(change, review):
    change(LIVE | {"archive/db.yaml": DB}, {"db/data.yaml": None, "archive/db.yaml": DB + "\n"})
    assert review()["passed"]
    assert review("--fail-on", "delete")["failures"] == {"delete": 1}
    assert review("archive")["failures"] == {"danger": 1}


@pytest.mark.parametrize(("path", "failures"), [("db", {}), ("other", {"danger": 1})])
def test_a_folder_that_is_switched_off_may_be_removed(change, review, tmp_path, path, failures):
    change(LIVE | {"units/db.yaml": COMMENTED.format(path)}, {})
    shutil.rmtree(tmp_path / "db")
    assert review()["failures"] == failures


@pytest.mark.parametrize(("folder", "state"), [("archive/db", "not deployed"), ("spare/db", "unreviewed")])
def test_values_in_an_archive_are_not_deployed(change, review, folder, state):
    change(LIVE, {f"{folder}/values.yaml": "a: 1"})
    assert review()["files"][0]["state"] == state


def test_a_root_that_is_passed_over_still_fails_when_it_breaks(change, review):
    root = json.loads(application("more", "more"))
    old = LIVE | LISTED | {"units/more.yaml": json.dumps(root), "more/a.yaml": application("a", "web")}
    root["spec"]["source"]["path"] = "mroe"
    change(old, {"units/more.yaml": json.dumps(root)})
    assert "error" in review()["failures"]


def test_an_old_error_is_new_when_its_application_is_switched_on(change, review):
    old = LIVE | {"units/disabled/db.yaml": DB, "db/data.yaml": EDITS[1]}
    change(old, {"units/disabled/db.yaml": None, "units/db.yaml": DB})
    assert review()["failures"] == {"error": 1}


def test_a_comment_excuses_nothing_in_the_change_that_brings_it(change, review):
    change(LIVE, {"units/db.yaml": COMMENTED.format("db"), "db/data.yaml": None})
    assert "danger" in review()["failures"]


@pytest.mark.parametrize("switch", [LISTED, {"root.yaml": EXCLUDING}])
def test_what_the_change_itself_switches_off_is_still_live(change, review, switch):
    change(LIVE | {"units/db.yaml": DB}, switch | {"db/data.yaml": None})
    assert review()["failures"] == {"danger": 1}


@pytest.mark.parametrize(("path", "passes"), [("./flux/apps", True), ("./archive/flux/apps", False)])
def test_a_cluster_in_an_archive_is_off_if_its_paths_have_not_followed(change, review, path, passes):
    cluster = {
        "archive/flux/root/root.yaml": flux_kustomization("root", path.replace("apps", "root")),
        "archive/flux/root/apps.yaml": flux_kustomization("apps", path),
        "archive/flux/apps/data.yaml": claim("data"),
    }
    change(LIVE | cluster, {"archive/flux/apps/data.yaml": EDITS[1]})
    assert review()["passed"] == passes
