"""`krm check` on Flux Kustomizations."""

import json
import re

import pytest

from tests.review.check.samples import NAMESPACED_DEPLOYMENT as DEPLOYMENT
from tests.review.repositories import flux_kustomization, manifest
from tests.support.peers import shared

USES_VARIABLE = DEPLOYMENT.replace("one", "${COLOUR}")
SYNC = {"clusters/prod/flux-system/gotk-sync.yaml": flux_kustomization("flux-system", "./clusters/prod")}


@pytest.fixture
def problems(krm):
    def run(*arguments):
        report = json.loads(krm("check", "--format", "json", *arguments).stdout)
        return [(each["severity"], each["code"], each.get("file")) for each in report["findings"]]

    return run


def test_an_object_is_judged_as_rendered_and_its_patch_is_not_judged_alone(project, problems, krm):
    patch = manifest(
        "Kustomization", "a", "kustomize.toolkit.fluxcd.io/v1", "flux-system", spec={"prune": True}
    )
    project(
        {
            "base/kustomization.yaml": "resources: [sync.yaml]",
            "base/sync.yaml": flux_kustomization("a", "./deploy", "elsewhere").replace('"prune": true, ', ""),
            "prod/kustomization.yaml": "{resources: [../base], patches: [{path: patch.yaml}]}",
            "prod/patch.yaml": patch,
        }
    )
    assert problems() == []
    assert "and 1 Flux Kustomization (1 not built, see --local-sources):" in krm("check").stdout
    project({f"{name}/kustomization.yaml": f"{{resources: [../base], namePrefix: {name}}}" for name in "pq"})
    assert problems() == [("error", "field-missing", "base/sync.yaml")]


def test_an_object_that_no_build_renders_is_validated(project, problems):
    project({"loose.yaml": flux_kustomization("a", "./deploy", "elsewhere", interval="soon")})
    assert [(severity, file) for severity, _, file in problems()] == [("error", "loose.yaml")]
    project({"kustomization.yaml": "resources: [loose.yaml, gone.yaml]"})
    assert [file for *_, file in problems()] == ["kustomization.yaml", "loose.yaml"]


def test_the_profile_chooses_the_rules(project, problems):
    project(
        {
            **SYNC,
            "clusters/prod/a.yaml": flux_kustomization("a", "./app", interval="5s"),
            "app/a.yaml": DEPLOYMENT,
        }
    )
    assert problems() == []
    project({".krm.yaml": "apiVersion: krm/v1\nseverity: {flux-duration: warning}"})
    assert problems() == [("warning", "flux-duration", "clusters/prod/a.yaml")]
    assert problems("--profile", "upstream") == []


@pytest.mark.parametrize("source", ["flux-system", "platform"])
@pytest.mark.parametrize("file", ["clusters/prod/app.yaml", "sync/app.yaml"])
def test_rendering_warnings_count_where_the_source_is_this_repository(project, problems, file, source):
    project({file: flux_kustomization("a", "./app", source, postBuild={"substitute": {"OTHER": "x"}})})
    project({"app/web.yaml": USES_VARIABLE})
    assert problems() == [("warning", "flux-variable-unset", "app/web.yaml")]


def test_a_missing_path_is_an_error_only_in_this_repository(project, problems):
    project({**SYNC, "clusters/prod/theirs.yaml": flux_kustomization("theirs", "./gone", "tenant")})
    assert problems() == []
    project({"clusters/prod/ours.yaml": flux_kustomization("ours", "./gone")})
    assert problems() == [("error", "path-missing", "clusters/prod/ours.yaml")]


@pytest.mark.parametrize("path", ["./apps/web", "./apps"])
def test_a_kustomization_that_only_flux_can_build_is_judged_by_flux(project, problems, path):
    project(
        {"apps/web/kustomization.yaml": "resources: [../../common/web.yaml]", "common/web.yaml": DEPLOYMENT}
    )
    assert problems() == [("error", "path-forbidden", "apps/web/kustomization.yaml")]
    project({**SYNC, "clusters/prod/apps.yaml": flux_kustomization("apps", path)})
    assert problems() == []


def test_a_kustomization_that_flux_ignores_is_judged_only_when_it_is_named(project, problems):
    project({"sync.yaml": flux_kustomization("all", "./"), ".sourceignore": "/draft/"})
    project({"draft/kustomization.yaml": "resources: [gone.yaml]", ".git/HEAD": ""})
    assert problems() == []
    assert problems("draft") == [("error", "path-missing", "draft/kustomization.yaml")]


def test_a_child_is_rendered_with_its_parents_patches(project, problems):
    patch = {
        "target": {"kind": "Kustomization"},
        "patch": "- {op: add, path: /spec/postBuild/substitute/COLOUR, value: red}",
    }
    project(
        {
            "start/all.yaml": flux_kustomization("all", "./apps", patches=[patch]),
            "apps/web/kustomization.yaml": "resources: [sync.yaml]",
            "apps/web/sync.yaml": flux_kustomization(
                "web", "./apps/web/app", postBuild={"substitute": {"A": "a"}}
            ),
            "apps/web/app/web.yaml": USES_VARIABLE,
        }
    )
    assert problems() == []


def test_faults_between_the_files_of_a_cluster_are_found(project, problems):
    for name, other in ("ab", "ba"):
        project(
            {f"clusters/prod/{name}.yaml": flux_kustomization(name, f"./{name}", dependsOn=[{"name": other}])}
        )
        project({f"{name}/map.yaml": manifest("ConfigMap", name, namespace="apps")})
    assert [code for _, code, _ in problems()] == ["flux-dependency-cycle"]


@pytest.mark.parametrize(
    ("name", "true_findings"),
    [("kustomize-helm-example", []), ("multi-tenancy", ["invalid-deprecated"])],  # Flux 2.8 lacks v1beta2
)
def test_real_repositories_have_no_false_finding(krm, name, true_findings):
    done = krm("check", "--strict", cwd=shared(f"flux/{name}"))
    assert re.findall(r"(?:error|warning)\[(.*?)\]", done.stdout) == true_findings
    assert "Flux Kustomizations" in done.stdout
