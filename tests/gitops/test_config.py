"""`.krm.yaml`."""

import json
import re

import jsonschema
import pytest

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_document
from tests.review.check.samples import (
    bootstrapped,
    config_map,
    documents,
    findings,
    problems,
    release,
    source,
)
from tests.review.repositories import flux_kustomization
from tests.support.peers import ROOT

VARIABLES = {"postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": "site"}]}}
USES_VARIABLE = bootstrapped() | {
    "clusters/prod/a.yaml": flux_kustomization("a", "./app", **VARIABLES),
    "app/map.yaml": config_map("a", town="in-${TOWN}"),
}


def config(text):
    return {".krm.yaml": f"apiVersion: krm/v1\n{text}\n"}


def test_excluded_paths_are_not_checked(project):
    root = project(
        {"other/kustomization.yaml": "resources: [gone.yaml]", "kustomization.yaml": "resources: []"}
    )
    assert problems(root) == [("path-missing", "other/kustomization.yaml")]
    assert problems(root, exclude=["other"]) == problems(root, exclude=["o*/**"]) == []
    assert problems(project(config("exclude: [/other/]"))) == []


@pytest.mark.parametrize(
    "text",
    [
        "variables: {TOWN: lund}",
        "varsFrom: [site.yaml]",
        "clusters: [{path: clusters/prod, variables: {TOWN: lund}}]",
    ],
)
def test_variables_that_only_the_cluster_has(text, project, krm):
    root = project(USES_VARIABLE | {"site.yaml": config_map("site", None, TOWN="lund")})
    assert problems(root) == [("flux-variables-missing", "clusters/prod/a.yaml")]
    assert problems(project(config(text))) == []
    assert "town: in-lund" in krm("flux", "build", "clusters/prod", "-r").stdout


def test_a_listed_cluster_with_its_own_root(project):
    files = {
        "k8s/live/a.yaml": flux_kustomization("a", "./gone"),
        "k8s/b.yaml": flux_kustomization("b", "./live"),
    }
    root = project(files | config("clusters: [{path: k8s/live, root: k8s}]"))
    (error,) = findings(root)
    assert error.code == "path-missing" and "starts at k8s" in error.help


def test_a_source_by_url_or_by_name(project):
    app = documents(source("other"), flux_kustomization("a", "./", "other"))
    root = project(bootstrapped() | {"clusters/prod/a.yaml": app, "vendor/map.yaml": config_map("a", None)})
    assert problems(root) == []
    for key in ("GitRepository/flux-system/other", "https://git.invalid/acme/other.git"):
        project(config(f"sources: {{{key!r}: vendor}}"))
        assert problems(root) == [("flux-namespace-missing", "vendor/map.yaml")]


def test_what_exists_and_what_is_silenced(project):
    root = project(bootstrapped() | {"clusters/prod/a.yaml": release("oven")})
    assert problems(root) == [("flux-reference-missing", "clusters/prod/a.yaml")]
    for text in (
        "existing: [OCIRepository/oven]",
        "existing: ['*/default/*']",
        "silence: [flux-reference-missing]",
    ):
        assert problems(project(config(text))) == []


def test_build_flags_for_a_folder_stay_within_the_repository(project):
    files = {"repo/app/kustomization.yaml": "resources: [../map.yaml]", "repo/map.yaml": config_map("a")}
    root = project(files | {"map.yaml": config_map("outside")}) / "repo"
    assert problems(root) == [("path-forbidden", "app/kustomization.yaml")]
    project(
        {"repo/.krm.yaml": config("builds: [{path: app, loadRestrictor: LoadRestrictionsNone}]")[".krm.yaml"]}
    )
    assert problems(root) == []
    project({"repo/app/kustomization.yaml": "resources: [../../map.yaml]"})
    assert problems(root) == [("path-forbidden", "app/kustomization.yaml")]


@pytest.mark.parametrize(
    "text",
    [
        "crds: [../outside]",
        "varsFrom: [link/a.yaml]",
        "sources: {Bucket/a/b: /}",
        "clusters: [{path: ..}]",
        "argocdClusters: link/a.yaml",
    ],
)
def test_no_path_leads_outside(text, project):
    root = project(
        {"outside/a.yaml": config_map("a")}
        | {f"repo/{k}": v for k, v in (USES_VARIABLE | config(text)).items()}
    )
    (root / "repo/link").symlink_to("../outside")
    with pytest.raises(InputError) as raised:
        problems(root / "repo")
    assert (raised.value.code, raised.value.at.position().line) == ("path-forbidden", 2)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("exlude: [old]", 'did you mean "exclude"'),
        ("builds: [{path: app, enableHelm: true}]", "enableHelm"),
        ("sources: {GitRepository/flux-system/nobody: app}", "no unit uses"),
        ("silence: [flux-durations]", 'did you mean "flux-duration"'),
    ],
)
def test_a_setting_without_effect_is_reported(text, words, project):
    (found,) = findings(project(bootstrapped() | {"app/a.txt": ""} | config(text)))
    assert (found.code, found.position.line) == ("config-unused", 2) and words in found.message + found.help


def test_an_unused_flag_is_reported(project, krm):
    project(bootstrapped() | {"app/a.txt": ""})
    for command in (["check"], ["list"], ["flux", "build", "clusters/prod", "-r"]):
        done = krm(*command, "--strict", "--local-sources", "https://git.invalid/nobody=app")
        assert done.returncode == 1 and "config-unused" in done.stdout + done.stderr


def test_a_plain_build_does_not_read_it(project, krm):
    project({".krm.yaml": "[", "kustomization.yaml": "resources: []"})
    assert krm("build").returncode == 0
    assert ".krm.yaml:" in krm("check").stderr


def test_the_manuals_example_fits_the_schema():
    (text,) = re.findall(
        r"```yaml\n(apiVersion: krm/v1\n.*?)```", (ROOT / "docs/repository.md").read_text(), re.DOTALL
    )
    example = to_json_data(read_document(Source("example", text.encode()))[0])
    schema = json.loads((ROOT / "schemas/krm.json").read_text())
    jsonschema.validate(example, schema)
    assert set(example) == set(schema["properties"]) - {"kind"}
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(example | {"exlude": []}, schema)
