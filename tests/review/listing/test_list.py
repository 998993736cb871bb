"""`krm list`."""

import json

from tests.review.check.samples import NAMESPACED_DEPLOYMENT, bootstrapped, documents, release, source
from tests.review.repositories import flux_kustomization

FILES = bootstrapped() | {
    "clusters/prod/all.yaml": documents(
        flux_kustomization("web", "./web", suspend=True),
        flux_kustomization("broken", "./gone"),
        source("theirs", url="https://user:hunter2@git.invalid/theirs"),
        flux_kustomization("theirs", "./far", "theirs"),
    ),
    "web/web.yaml": documents(
        NAMESPACED_DEPLOYMENT, release("db", values={"image": {"repository": "db", "tag": 2}})
    ),
    "retired/sync.yaml": flux_kustomization("retired", "./retired/app"),
    "attic/a.yaml": "",
    "docs/a.yaml": "",
    ".sourceignore": "/attic/",
}


def test_json(project, krm):
    project(FILES)
    data = json.loads(krm("list", "--format", "json", "--exclude", "docs").stdout)
    (cluster,) = data["clusters"]
    assert (cluster["path"], cluster["images"], data["others"]) == ("clusters/prod", ["app:1", "db:2"], [])
    assert [
        (each["url"], each["folder"]) for each in cluster["sources"] if each["name"].startswith("Git")
    ] == [
        ("https://git.invalid/acme/flux-system", "."),
        ("https://git.invalid/theirs", None),
    ]
    assert {each["name"]: (each["status"], each["objects"]) for each in cluster["units"]} == {
        "flux-system/flux-system": ("rendered", 6),
        "flux-system/web": ("rendered", 2),
        "default/db": ("unknown", None),
        "flux-system/broken": ("failed", None),
        "flux-system/theirs": ("unknown", None),
    }
    assert {each["path"]: each["reason"] for each in data["leftOut"]} == {
        "attic": "Flux ignores it",
        "docs": "it is excluded",
        "retired/sync.yaml": "no cluster deploys it",
    }


def test_text(project, krm):
    project(FILES)
    done = krm("list")
    assert done.returncode == 0 and "hunter2" not in done.stdout
    assert "Cluster clusters/prod (it has flux-system/gotk-sync.yaml)\n" in done.stdout
    assert "\n      Flux Kustomization flux-system/web: 2 objects, suspended\n" in done.stdout


def test_a_missing_path_is_an_error(krm):
    done = krm("list", "nowhere")
    assert (done.returncode, done.stdout) == (1, "") and "path-missing" in done.stderr
