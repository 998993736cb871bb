"""The editor schema, shell completion, the pre-commit hooks and the example for Argo CD."""

import json
import os
import shlex
import subprocess
import sys

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.review.repositories import flux_kustomization
from tests.support.peers import ROOT, require, shared

SCHEMA = ROOT / "schemas/kustomization.json"


def read(source):
    return YAML(typ="safe").load(source)


def complaints(document):
    validator = jsonschema.Draft7Validator(json.loads(SCHEMA.read_text()))
    return [error.message for error in validator.iter_errors(document)]


@pytest.mark.parametrize("name", ["kustomization.json", "krm.json"])
def test_the_schema_is_not_stale(name, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/generate_editor_schemas.py", tmp_path], check=True)
    fresh = (tmp_path / name).read_text()
    assert (ROOT / "schemas" / name).read_text() == fresh, "run: make schema"
    jsonschema.Draft7Validator.check_schema(json.loads(fresh))


@pytest.mark.parametrize(
    "text",
    ["resources:", "secretGenerator: [{emitStringData: true}]", "vars: [{fieldref: {fieldpath: a}}]"],
)
def test_the_schema_accepts(text):
    assert complaints(read(text)) == []


@pytest.mark.parametrize("text", ["resource: []", "images: [{newTag: 1.2}]", "kind: Kustomisation"])
def test_the_schema_refuses(text):
    assert complaints(read(text))


def test_the_schema_accepts_real_kustomizations():
    files = sorted(shared("corpus/real").rglob("kustomization.y*ml"))
    assert files
    assert {file: found for file in files if (found := complaints(read(file)))} == {}


@pytest.mark.parametrize(
    ("words", "offered"),
    [("krm che", "check"), ("krm build --str", "--strict"), ("krm check --format s", "sarif")],
)
def test_bash_completes(words, offered):
    script = f"""
        eval "$(_KRM_COMPLETE=bash_source krm)"
        COMP_WORDS=({words}) COMP_CWORD={words.count(" ")}
        _krm_completion krm
        echo "${{COMPREPLY[@]}}"
    """
    done = subprocess.run([require("bash"), "-c", script], env=with_krm(), capture_output=True, text=True)
    assert done.stdout.split() == [offered]


def with_krm(**variables):
    return (
        os.environ | {"PATH": os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]} | variables
    )


@pytest.mark.parametrize("hook", read(ROOT / ".pre-commit-hooks.yaml"), ids=lambda hook: hook["id"])
def test_a_hook_fails_on_a_broken_flux_kustomization(hook, project, krm):
    project({"a.yaml": flux_kustomization("a", "./", sourceRef=None)})
    done = krm(*shlex.split(hook["entry"])[1:], *hook.get("args", ()))
    assert done.returncode == 1
    assert "sourceRef" in done.stdout + done.stderr


def test_the_argo_cd_component_adds_a_sidecar_that_can_build(project, same_as_kustomize, tmp_path):
    folder = os.path.relpath(ROOT / "examples/argocd-plugin", tmp_path)
    project(
        {
            "kustomization.yaml": f"{{resources: [server.yaml], components: [{folder}]}}",
            "server.yaml": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: argocd-repo-server}}",
        }
    )
    config, deployment = YAML(typ="safe").load_all(same_as_kustomize().stdout)
    assert (
        deployment["spec"]["template"]["spec"]["volumes"][0]["configMap"]["name"]
        == config["metadata"]["name"]
    )
    command = read(config["data"]["plugin.yaml"])["spec"]["generate"]["command"]
    environment = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    assert b"kind: Deployment" in subprocess.check_output(
        command, cwd=ROOT / "examples/hello", env=environment
    )
