"""`krm check PATH` gives the findings that the whole repository gives for that path."""

import json

import pytest

from tests.review.check.samples import (
    NAMESPACED_DEPLOYMENT,
    URL,
    application,
    bootstrapped,
    config_map,
    documents,
    report,
)
from tests.review.repositories import commit_all, flux_kustomization, git

INVALID = NAMESPACED_DEPLOYMENT.replace("replicas: 1", "replicas: -1")
PATCH = (
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: default}, spec: {paused: 7}}"
)
APPS = {
    "apps/base/kustomization.yaml": "resources: [web.yaml]",
    "apps/base/web.yaml": INVALID,
    "apps/base/forgotten.yaml": config_map("forgotten"),
    "apps/prod/kustomization.yaml": "{resources: [../base], patches: [{path: patch.yaml}], namePrefix: a-}",
    "apps/prod/patch.yaml": PATCH,
    "apps/test/kustomization.yaml": "{resources: [../base], images: [{name: nothing, newTag: v1}]}",
    "broken/kustomization.yaml": "resources: [gone.yaml]",
    "healthy/kustomization.yaml": "resources: [map.yaml]",
    "healthy/map.yaml": config_map("healthy"),
}
LOOSE = {"loose/first.yaml": config_map("Upper"), "loose/second.yaml": config_map("fine")}


def units(declare, *paths):
    return documents(*(declare(path.replace("/", "-"), path) for path in paths))


REPOSITORIES = {
    "plain": APPS,
    "flux": APPS
    | LOOSE
    | bootstrapped()
    | bootstrapped("clusters/test")
    | {
        "clusters/prod/apps.yaml": units(flux_kustomization, "apps/prod", "loose", "healthy", "upward/prod"),
        "clusters/test/apps.yaml": units(flux_kustomization, "apps/test"),
        "upward/prod/kustomization.yaml": "resources: [../first.yaml, ../second.yaml]",
        "upward/first.yaml": config_map("first", None),
        "upward/second.yaml": config_map("second", None),
    },
    "argocd": APPS
    | LOOSE
    | {
        "argocd/root.yaml": application("root", "argocd/apps"),
        "argocd/apps/apps.yaml": units(application, "apps/prod", "apps/test", "loose", "broken", "healthy"),
    },
}


def places(root, *paths):
    findings = report(root, *paths).findings
    return {(each.severity, each.code, each.position) for each in findings if each.position}


@pytest.mark.parametrize("name", REPOSITORIES)
def test_every_file_and_folder(name, project):
    files = {path: text for path, text in REPOSITORIES[name].items() if not path.startswith(".git")}
    commit_all(root := project(files))
    git(root, "remote", "add", "origin", URL)
    whole = places(root)
    assert len(whole) >= 4
    folders = {path.rsplit("/", depth)[0] for path in files for depth in (1, 2, 3)}
    for path in sorted({*files, *folders}):
        narrowed = places(root, path)
        within = {each for each in whole if f"{each[2].file}/".startswith(f"{path}/")}
        assert within <= narrowed <= whole, path
        # Beyond that, a path answers for what it includes or deploys, and for nothing else.
        if path.startswith(("healthy", "loose", "broken", "upward/s", "apps/base/f", "apps/base/w")):
            assert narrowed == within, path


def test_an_overlay_answers_for_its_base(project, krm):
    project(APPS | {".git/HEAD": ""})
    done = krm("check", "apps/test", "--format", "json")
    found = {(each["code"], each["file"]) for each in json.loads(done.stdout)["findings"]}
    assert {
        ("invalid-value", "apps/base/web.yaml"),
        ("image-unmatched", "apps/test/kustomization.yaml"),
    } <= found
    assert done.returncode == 1 and "apps/prod" not in {file.rpartition("/")[0] for _, file in found}
